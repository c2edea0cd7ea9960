"""Work on a file in a process of its own."""

import subprocess
import sys

import pytest

from lucy.clients.apart import read_apart, run_apart
from lucy.documents.reading.limits import Unreadable

FILE_LIBRARIES = "bs4 chardet lxml openpyxl PIL pi_heif pypdf pypdfium2 sqlite3 xlrd"


def run(function, *arguments, seconds=60):
    return run_apart(function, *arguments, seconds=seconds, heed=lambda: None)


def test_past_its_time_it_is_refused():
    with pytest.raises(Unreadable, match="takes over 1 seconds"):
        run("time:sleep", 600, seconds=1)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux takes the limit.")
def test_it_gets_the_functions_memory_less_the_workers_own(monkeypatch):
    assert run("builtins:eval", "len(bytearray(300 << 20))") == 300 << 20
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "512")
    with pytest.raises(Unreadable, match="more than the 288 MB"):
        run("builtins:eval", "len(bytearray(300 << 20))")


def test_little_memory_does_not_garble_a_large_text(tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "400")
    (tmp_path / "a").write_bytes("Müller 🙂\n".encode() + b"plain line\n" * 4_000_000)

    assert read_apart("a.log", tmp_path / "a", tmp_path).text.startswith("Müller 🙂\n")


def test_a_parser_that_crashes_takes_nothing_with_it():
    with pytest.raises(Unreadable, match="damaged"):
        run("os:_exit", 139)
    with pytest.raises(Unreadable, match=r"broke off \(ValueError\), by a fault of its own.$"):
        run("builtins:int", "private words")


def test_it_is_given_no_secret():
    assert run("os:getenv", "AWS_SECRET_ACCESS_KEY") is None


def test_no_library_for_files_loads_in_a_worker_and_in_a_reader_only_its_own(tmp_path):
    (tmp_path / "a").write_text("a,b\n1,2\n")
    loaded = f"print(*(each for each in {FILE_LIBRARIES.split()} if each in sys.modules))"
    read = f"read('a.csv', Path('{tmp_path}/a'), Path('{tmp_path}'))"
    code = f"""import sys, lucy.handlers.agent; from pathlib import Path; {loaded}
from lucy.documents.reading.formats import read; {read}; {loaded}"""

    in_worker, for_csv = subprocess.check_output(
        [sys.executable, "-c", code], text=True
    ).splitlines()

    assert in_worker == ""
    assert set(for_csv.split()) <= {"bs4", "chardet", "lxml"}  # Beautiful Soup imports the others.
