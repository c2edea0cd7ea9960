"""Files into and out of `lucy chat`."""

from chatting import chat
from rich.console import Console

from lucy.cli.terminal.view import View
from lucy.local.slack import LUCY, Change, Workspace
from world.laptop import TextModel


def test_attached_files_reach_the_model(tmp_path):
    (tmp_path / "spend.csv").write_text("v;n\nAcme;1,5\n")
    (tmp_path / "my notes.md").write_text("Ship on Friday")
    typed = "/attach 'my notes.md'\nwhat do these say?\n"
    with TextModel() as model:
        done = chat(tmp_path, "--attach", "spend.csv", typed=typed, **model.settings)

    assert (done.returncode, done.stdout) == (0, "Noted.\n"), done.stderr
    assert "1,5" in model.requests[-1][-1]["content"]
    assert "Ship on Friday" in model.requests[-1][-1]["content"]


def test_a_missing_file_is_refused_before_anything_starts(tmp_path):
    done = chat(tmp_path, "--attach", "gone.csv", "sum it")
    assert done.returncode == 2
    assert done.stderr == "Cannot attach 'gone.csv': there is no such file.\n"


def test_her_files_stay_in_their_folder_and_replace_nothing(tmp_path, capsys):
    workspace, folder = Workspace(), tmp_path / "out"
    names = ("chart.png", "../chart.png", ".bashrc", "..")
    files = [workspace.attach(name, name.encode()) for name in names]
    post = workspace.write(LUCY, workspace.add_channel("ann", "dm"), "", files=files)

    View(workspace, Console(stderr=True), folder).print_bare(Change("posted", post))

    kept = {path.name: path.read_text() for path in folder.iterdir()}
    assert kept == dict(zip(("chart.png", "chart-2.png", "bashrc", "file"), names, strict=True))
    out, err = capsys.readouterr()
    assert (out, err.count("Saved ")) == ("", 4)
