"""What the local stack keeps between runs, and who may write it."""

import sqlite3
import stat
import time
from argparse import Namespace
from contextlib import closing

import pytest

from lucy.cli.admin import target
from lucy.conversation import Thread
from lucy.local import home
from lucy.local.database import FORMAT as DATABASE_FORMAT
from lucy.local.database import Database
from lucy.local.errors import StackError
from lucy.local.playground.scene import Scene
from lucy.local.slack import Workspace
from lucy.store.changes import FORMAT, Key
from lucy.store.pages import Page
from lucy.store.queue import Wake
from lucy.store.schedules import Alarm

LOCAL = Namespace(stack=None, region=None)


def test_an_operators_changes_are_kept_with_no_stack_running():
    (home.data_directory() / "running.json").write_text('{"aws_url": "left by a kill')
    values = {"bytes": b"\xff\x00", "set": {"a"}, "map": {"list": [1, None, "é"]}}
    later = int(time.time()) + 3600
    page = Page("token", "Title", None, later)
    with target.stack(LOCAL) as stack:
        for name in ("kept", "deleted"):
            stack.table.put(Key("p", name), values)
            stack.scheduler.arm(Alarm("U1", name, later))
        stack.table.put(Key("p", "lapsed"), {"expires": 1})
        stack.table.update(Key("p", "kept"), "ADD #count :one", one=1)
        stack.table.delete(Key("p", "deleted"))
        stack.scheduler.disarm(Alarm("U1", "deleted", later))
        stack.bucket.put(page, "<p>é</p>")
        for key in (f"{later}/U1/kept", f"{later}/U1/deleted", "1/U1/lapsed"):
            stack.objects.put(key, b"\xff")
        stack.objects.delete([f"{later}/U1/deleted"])
        for ts in ("1.1", "1.2"):
            stack.queue.send(Wake(Thread("T1", "D1", "1.1"), ts))

    for _ in range(2):
        with target.stack(LOCAL) as stack:
            [item] = stack.table.query("#pk = :pk", pk="p", expired_too=True)
            assert item == values | {"pk": "p", "sk": "kept", "count": 1, "format": FORMAT}
            listed = stack.scheduler.client().list_schedules(GroupName=stack.scheduler.group)
            assert [each["Name"] for each in listed["Schedules"]] == [f"kept-{later}"]
            assert stack.bucket.get("token", time.time()) == "<p>é</p>"
            assert stack.objects.belonging_to("U1", []) == [f"{later}/U1/kept"]
            assert stack.objects.get(f"{later}/U1/kept") == b"\xff"
            got = stack.queue.client.receive_message(
                QueueUrl=stack.queue.url, MaxNumberOfMessages=10
            )
            assert ['"1.2"' in each["Body"] for each in got["Messages"]] == [False, True]


def test_an_alarm_that_the_first_release_saved_is_armed_again():
    due = int(time.time()) + 3600
    with target.stack(LOCAL) as stack:
        stack.scheduler.arm(Alarm("U1", "old", due))
    with closing(sqlite3.connect(home.data_directory() / "state.db")) as saved, saved:
        moved = saved.execute("UPDATE records SET kind = 'trigger' WHERE key = ?", [f"old-{due}"])
        assert moved.rowcount == 1

    with target.stack(LOCAL) as stack:
        listed = stack.scheduler.client().list_schedules(GroupName=stack.scheduler.group)
        assert [each["Name"] for each in listed["Schedules"]] == [f"old-{due}"]


def test_the_played_slack_comes_back_with_its_files_and_reuses_no_id(tmp_path):
    before, after = Workspace(), Workspace()
    with closing(Database(tmp_path / "state.db")) as database:
        before.keep_in(database)
        ada, dm = before.add_person("Ada"), before.add_channel("ada", "dm")
        file = before.attach("a.bin", b"\xff")
        before.write(ada, dm, "look", files=[file])
        for method in ("chat.update", "chat.delete"):
            ts = before.call("chat.postMessage", {"channel": dm.id, "text": "draft"})["ts"]
            before.call(method, {"channel": dm.id, "ts": ts, "text": "final"})
    with closing(Database(tmp_path / "state.db")) as database:
        after.serve_files_from("http://127.0.0.1:2")
        after.keep_in(database)
        assert (after.people(), after.dm_of(ada)) == (before.people(), dm)
        assert after.add_person("Bo").id == "U00000004"
    asked, answer = after.messages(dm)
    assert answer["text"] == "final"
    assert asked["files"][0]["url_private"] == f"http://127.0.0.1:2/files/{file['id']}"
    assert after.download(file["id"]) == b"\xff"
    assert stat.S_IMODE((tmp_path / "state.db").stat().st_mode) == 0o600


def test_the_playground_gives_the_ids_that_exports_of_the_first_release_name():
    scene = Scene(Workspace())
    ada, ben = scene.person("Ada"), scene.person("Ben")
    places = [scene.channel(ada, name) for name in ("general", "launch", "Lucy")]
    assert [each.id for each in (ada, ben, *places, scene.channel(ben, "Lucy"))] == [
        *("U00000001", "U00000002", "C00000003", "C00000004", "D00000005", "D00000006")
    ]


def test_an_older_file_is_marked_as_newer_once_it_is_written_to(tmp_path):
    def pragma(text):
        with closing(sqlite3.connect(tmp_path / "state.db")) as connection:
            return connection.execute(f"PRAGMA {text}").fetchone()

    with closing(Database(tmp_path / "state.db")) as database:
        database.put("person", "U1", {"name": "Ada"})
    pragma("user_version = 1")

    with closing(Database(tmp_path / "state.db")) as database:
        assert database.read("person") == {"U1": {"name": "Ada"}}
        assert pragma("user_version") == (1,)
        database.put("person", "U1", {"name": "Ada", "title": "Chef"})
    assert pragma("user_version") > (1,)


def from_the_future(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {DATABASE_FORMAT + 1}")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (from_the_future, "written by a newer Lucy"),
        (lambda path: path.write_bytes(b""), "is damaged"),
        (lambda path: path.write_bytes(b"not a database" * 99), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"Ada", b"Adz")), "is damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_and_left_alone(spoil, words):
    path = home.data_directory() / "state.db"
    with closing(Database(path)) as database:
        database.put("person", "U1", {"name": "Ada"})
    spoil(path)
    spoiled = path.read_bytes()

    with pytest.raises(StackError, match=words), target.stack(LOCAL):
        pass

    assert path.read_bytes() == spoiled


def test_a_command_does_not_open_state_that_another_is_writing():
    with home.claimed(home.data_directory()) as is_ours:
        assert is_ours
        with pytest.raises(StackError, match="in use by another"), target.stack(LOCAL):
            pass
