"""`cmd` in a conversation, with the real sandbox."""

import json
from urllib.parse import urlsplit

import openpyxl
import pytest

from lucy.documents.reading.limits import LARGEST_FILE
from lucy.local import bubblewrap
from lucy.local.serving import json_response
from lucy.tools.cmd import MOST_IN_BACKGROUND
from world.files import saved
from world.model import calls, in_turn, use
from world.office import MODEL_KEY


def cmd(command, **more):
    return "cmd", {"command": command, **more}


def later(command):
    return cmd(command, background=True)


def uploads(office, message):
    files = (file for reply in office.slack.replies(message) for file in reply.get("files", ()))
    return [(file["name"], office.slack.download(file["id"])) for file in files]


def result(office):
    return office.model.asked[-1].results[-1]


def refuse(sandbox, code, status, times):
    """Have Lambda answer with an error at first. Returns every payload that it is sent."""
    sent = []

    def invoke(payload):
        sent.append(payload)
        if len(sent) <= times:
            return json_response({"__type": code}, status)
        return bubblewrap.invoke(payload)

    sandbox.functions["sandbox"] = invoke
    return sent


def test_it_is_not_offered_where_there_is_no_sandbox(office):
    office.ask()

    assert "cmd" not in office.model.asked[-1].tools


def test_the_threads_files_go_in_and_new_ones_come_back(office, sandbox):
    table = office.slack.attach("q1.csv", "\ufeffItem;Cost\nTea;1,50\nJam;2,25\n".encode())
    total = "import csv; print(sum(float(r['Cost']) for r in csv.DictReader(open(0))))"
    office.model.script = use(*cmd(f'python3 -c "{total}" <q1.csv.clean.csv | tee total.txt'))

    message = office.ask("add these up", files=[table])

    assert result(office).startswith("[total.txt is now in the thread]\n=== q1.csv ===\n")
    assert result(office).endswith("a comma is its decimal mark]\nExit status 0.\n3.75\n")
    assert uploads(office, message) == [("total.txt", b"3.75\n")]


def test_a_file_past_the_limit_is_named_and_an_odd_name_stays_in_the_folder(office, sandbox):
    large = office.slack.attach("large.bin", b"1") | {"size": LARGEST_FILE + 1}
    office.model.script = use(*cmd("ls -A"))

    office.ask(files=[large, office.slack.attach("../up.txt", b"1")])

    assert "large.bin is not in the folder. It is larger than 200 MB" in result(office)
    assert result(office).endswith("Exit status 0.\n.._up.txt\nwork\n")


def test_pandas_gets_every_sheet_typed_and_is_told_their_names(office, sandbox):
    book = openpyxl.Workbook()
    for sheet, rate in ((book.active, 4), (book.create_sheet("Q2"), 7)):
        for row in (["Rates"], [], ["bank", "rate"], ["Mill", rate], ["Co-op", 0.5]):
            sheet.append(row)
    total = (
        "import sys, pandas; print([float(pandas.read_csv(n).rate.sum()) for n in sys.argv[1:]])"
    )
    office.model.script = use(*cmd(f"python3 -c '{total}' a.xlsx.clean.csv a.xlsx.Q2.clean.csv"))

    office.ask(files=[office.slack.attach("a.xlsx", saved(book.save))])

    assert "in its order: a.xlsx.clean.csv, a.xlsx.Q2.clean.csv]" in result(office)
    assert result(office).endswith("[4.5, 7.5]\n")


def test_a_table_that_cannot_be_read_is_said_to_have_no_clean_copy(office, sandbox):
    office.model.script = use(*cmd("ls"))

    office.ask(files=[office.slack.attach("a.xlsx", b"PK\3\4 cut off")])

    assert "[There is no a.xlsx.clean.csv. It is damaged" in result(office)


@pytest.mark.parametrize("background", [False, True])
def test_what_is_in_work_is_kept_for_later_requests_and_not_posted(office, sandbox, background):
    write = cmd("head -c 7M /dev/zero >work/big", background=background)
    office.model.script = in_turn(calls(write), "Done.", "Done.")
    root = office.ask()
    office.model.script = in_turn(calls(cmd("wc -c work/big", background=background)), "Ok.", "Ok.")

    office.ask("how large is it?", root)

    assert "7340032 work/big" in office.model.asked[-1].text()
    assert uploads(office, root) == []
    office.model.script = use(*cmd("ls work"))
    office.ask("and here?")
    assert result(office) == "Exit status 0.\n"


@pytest.mark.parametrize("background", [False, True])
def test_files_that_do_not_fit_are_named_and_those_that_it_names_come_first(
    office, sandbox, monkeypatch, background
):
    monkeypatch.setattr("lucy.tools.folder.MOST_FILES_IN", 2)
    office.model.script = in_turn(calls(cmd("cat a.md *.md", background=background)), "Ok.", "Ok.")

    office.ask(files=[office.slack.attach(f"{name}.md", name.encode()) for name in "abc"])

    assert "[Not in the folder: b.md. " in office.model.asked[-1].text()
    assert "Exit status 0.\naac" in office.model.asked[-1].text()


def test_a_long_output_is_cut_at_a_line_and_kept_whole(office, sandbox):
    steps = calls(cmd("seq 100000 140000")), calls(cmd("tail -1 work/output.txt"))
    office.model.script = in_turn(*steps, "Done.")

    office.ask()

    first, second = office.model.asked[-1].results
    assert "work/output.txt has all of it" in first
    assert (len(first.splitlines()[-1]), second) == (6, "Exit status 0.\n140000\n")


def test_a_command_is_given_links_to_its_own_threads_files_alone(office, sandbox):
    office.ask(files=[office.slack.attach("theirs.txt", b"theirs")])
    sent = refuse(sandbox, "", 0, times=0)
    office.model.script = use(*cmd("true"))

    office.ask(files=[office.slack.attach("ours.txt", b"ours")])

    [event] = map(json.loads, sent)
    keys = [urlsplit(link).path.split("/", 2)[2] for link in event["files"].values()]
    assert [office.objects()[key] for key in keys] == [b"ours"]
    assert all("if-none-match" in link and "X-Amz-Expires=770" in link for link in event["links"])


def test_more_than_may_come_back_is_refused_whatever_the_sandbox_says(office, sandbox, monkeypatch):
    monkeypatch.setattr("lucy.tools.folder.FILE_BYTES", 3)
    office.model.script = use(*cmd("echo 1234 >a"))

    assert uploads(office, office.ask()) == []
    assert "gave back more than it may" in result(office)


def test_her_secrets_are_masked_in_the_output_and_in_files(office, sandbox):
    office.model.script = use(*cmd("tee copy.txt <keys.txt"))

    message = office.ask(files=[office.slack.attach("keys.txt", f"it is {MODEL_KEY}".encode())])

    [(_, copy)] = uploads(office, message)
    assert copy.startswith(b"it is")
    assert MODEL_KEY not in result(office) + copy.decode()


@pytest.mark.parametrize("code", ["ResourceNotReadyException", "ENINotReadyException"])
def test_it_waits_for_an_idle_function_to_wake(office, sandbox, code):
    sent = refuse(sandbox, code, 502, times=3)
    office.model.script = use(*cmd("echo awake"))

    office.ask()

    assert result(office).endswith("awake\n")
    assert len(sent) == 4


def test_a_worker_runs_one_command_at_a_time(office, sandbox):
    running, most = [], []

    def invoke(payload):
        running.append(payload)
        answer = bubblewrap.invoke(payload)
        most.append(len(running))
        running.remove(payload)
        return answer

    sandbox.functions["sandbox"] = invoke
    office.model.script = in_turn(calls(*(cmd(f"echo {n}") for n in range(3))), "Done.")

    office.ask()

    assert most == [1, 1, 1]
    assert [each[-2] for each in office.model.asked[-1].results] == ["0", "1", "2"]


def test_a_call_that_may_have_run_is_not_sent_again(office, sandbox, logged):
    sent = refuse(sandbox, "ServiceException", 500, times=1)
    office.model.script = use(*cmd("true"))

    office.ask()

    assert result(office).startswith("Failed")
    assert len(sent) == 1
    assert [each.code for each in logged("The sandbox gave no result")] == ["ServiceException"]


def test_an_answer_that_makes_no_sense_is_a_failure(office, sandbox):
    sandbox.functions["sandbox"] = lambda _: json_response({"files": 7})
    office.model.script = use(*cmd("true"))

    office.ask()

    assert "The sandbox died" in result(office)


@pytest.fixture
def started(office, sandbox):
    """A turn that has ended, with its background command still in the queue."""
    command = "echo $((6 * 7)) | tee answer.txt"
    office.model.script = in_turn(calls(later(command)), "It is running.", "It came to 42.")
    message = office.mention("crunch the numbers")
    office.work_once()
    assert office.replies(message) == ["It is running."]
    return message


def test_a_background_command_finishes_after_the_turn_and_she_reports_it(office, started):
    office.work()

    assert office.replies(started)[-1] == "It came to 42."
    assert uploads(office, started) == [("answer.txt", b"42\n")]
    observation = office.model.asked[-1].messages[-1]
    assert observation["role"] == "user"
    assert "Exit status 0.\n42\n\n</data-" in observation["content"]


def test_a_result_that_comes_during_the_turn_is_heard_at_its_next_step(office, sandbox):
    def run_the_job_meanwhile(_):
        office.model.script = lambda _: "It came to 42."
        office.work_once()
        return calls(cmd("true"))

    def start(_):
        office.model.script = run_the_job_meanwhile
        return calls(later("echo $((6 * 7))"))

    office.model.script = start
    message = office.ask()

    assert office.replies(message) == ["It came to 42."]
    assert "Exit status 0.\n42" in office.model.asked[-1].text("user")


@pytest.mark.parametrize("step", ["Invoke", "files.completeUploadExternal", "PutItem"])
def test_a_worker_that_dies_in_a_job_leaves_one_file_and_one_report(office, started, step):
    office.wire.after(step, office.wire.kill)

    office.work()

    assert office.replies(started).count("It came to 42.") == 1
    assert uploads(office, started) == [("answer.txt", b"42\n")]


def test_a_job_delivered_again_is_not_run_again(office, started):
    office.work_once()
    job = office.in_flight
    office.work()

    assert office.invoke(*job)
    office.work()

    assert office.wire.crossed.count("Invoke") == 1
    assert office.replies(started).count("It came to 42.") == 1


def test_a_job_that_fails_every_time_is_reported_as_a_failure(office, sandbox, started):
    refuse(sandbox, "ServiceException", 500, times=99)

    office.work()

    assert "could not be reached" in office.model.asked[-1].messages[-1]["content"]


def test_the_job_of_a_stopped_task_is_dropped(office, sandbox):
    office.model.script = use(*later("echo 1 >late.txt"))
    message = office.mention()
    office.wire.after("SendMessage", lambda: office.mention("stop", message))

    office.work()

    assert "SendMessage" in office.wire.crossed
    assert "Invoke" not in office.wire.crossed
    assert len(office.replies(message)) == 1


def test_results_cannot_start_commands_without_end(office, sandbox):
    office.model.script = use(*later("true"))

    message = office.ask()

    assert office.wire.crossed.count("Invoke") == MOST_IN_BACKGROUND
    assert "at most" in result(office)
    office.ask("crunch them again", message)
    assert office.wire.crossed.count("Invoke") == 2 * MOST_IN_BACKGROUND


def test_one_step_cannot_start_more_than_the_cap(office, sandbox):
    many = [later(f"echo {number}") for number in range(MOST_IN_BACKGROUND + 2)]
    office.model.script = in_turn(calls(*many), "Done.")

    office.ask()

    assert office.wire.crossed.count("Invoke") == MOST_IN_BACKGROUND


def test_what_is_said_while_the_job_runs_is_heard_once_along_with_its_result(office, started):
    office.clock.time += 30
    office.say("put it in euros", started)

    office.work()

    heard = office.model.asked[-1].text("user")
    assert (heard.count("put it in euros"), heard.count("Exit status 0.")) == (1, 1)
