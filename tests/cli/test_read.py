"""`lucy read`."""

import pytest
from PIL import Image

from lucy.cli.main import command


def test_it_prints_all_of_the_text_masked_and_can_write_out_the_typed_table(tmp_path, capsys):
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    (tmp_path / "a.csv").write_text(
        f"item;cost\n{key};1.200,50\n" + "a long name for tea;2,25\n" * 900
    )

    assert command(["read", str(tmp_path / "a.csv"), "--into", str(tmp_path / "out")]) == 0

    printed = capsys.readouterr().out
    assert (printed.count("tea"), key in printed, "1.200,50" in printed) == (900, False, True)
    assert ",1200.50\n" in (tmp_path / "out/a.csv.clean.csv").read_text()


def test_a_scan_has_no_text_to_print_and_its_pages_can_be_written_out(tmp_path, capsys):
    Image.effect_noise((60, 80), 40).save(tmp_path / "a.pdf")

    assert command(["read", str(tmp_path / "a.pdf"), "--into", str(tmp_path / "out")]) == 1

    printed = capsys.readouterr()
    assert ("[image: page 1]" in printed.out, "is a scan" in printed.err) == (True, True)
    assert [each.stem for each in (tmp_path / "out").iterdir()] == ["picture-1"]


@pytest.mark.parametrize(("name", "cause"), [("a.pdf", "damaged"), ("gone.pdf", "No such file")])
def test_a_refusal_names_its_cause_and_exits_with_1(tmp_path, capsys, name, cause):
    (tmp_path / "a.pdf").write_text("oops")

    assert command(["read", str(tmp_path / name)]) == 1
    assert cause in capsys.readouterr().err
