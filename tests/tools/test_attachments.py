"""Files that people send, from Slack to the model."""

import json
import re

from PIL import Image

from lucy import dialogue
from world.files import saved
from world.model import Fault, calls, in_turn, use
from world.office import MODEL_KEY


def png(office, name="shot.png"):
    return office.slack.attach(name, saved(Image.new("RGB", (40, 30), "red").save, "png"))


def images(asked):
    lists = [m["content"] for m in asked.messages if isinstance(m["content"], list)]
    return [p["image_url"]["url"] for parts in lists for p in parts if p["type"] == "image_url"]


def test_files_are_read_at_once_masked_and_a_bad_one_is_explained(office):
    files = {"a.csv": b"v;n\nAcme;1,5\n", "a.env": MODEL_KEY.encode(), "a.pdf": b"oops"}
    office.ask("check these", files=[office.slack.attach(*each) for each in files.items()])

    shown = office.model.asked[0].text("user")
    assert re.search("Acme.*1,5", shown)
    assert "damaged, or not really a PDF" in shown
    assert MODEL_KEY not in shown + json.dumps(office.stored())


def test_long_files_share_a_cap_and_are_read_on_from_the_cut(office):
    log = "".join(f"line {number}\n" for number in range(2_000)).encode()

    def script(asked):
        start = int(re.search(r"start=(\d+)", asked.text("user"))[1])
        return use("read_file", {"name": "0.log", "start": start})(asked)

    office.model.script = script
    office.ask("check these", files=[office.slack.attach(f"{n}.log", log) for n in range(5)])

    first, second = office.model.asked
    assert len(first.text("user")) < 42_000
    last = int(re.search(r"line (\d+)\n\[cut", first.text("user"))[1])
    assert second.results[0].splitlines()[1] == f"line {last + 1}"


def test_a_file_on_a_follow_up_joins_the_task(office):
    request = office.mention()
    file = office.slack.attach("notes.md", b"Ship on Friday")
    office.wire.before("model", lambda: office.mention("and use this", request, files=[file]))
    office.work()
    assert "Ship on Friday" in office.model.asked[-1].text("user")


def test_an_unknown_name_gets_the_list_and_each_request_extends_the_last(office):
    office.model.script = use("read_file", {"name": "other.png"})
    office.ask("what is this?", files=[png(office)])

    first, second = office.model.asked
    assert images(first)[0].startswith("data:image/png;base64,")
    assert second.messages[: len(first.messages)] == first.messages
    assert "shot.png" in second.results[0]


def test_an_image_earlier_in_the_thread_can_be_looked_at(office):
    root = office.say("it broke", by=office.bob, files=[png(office)])
    office.model.script = in_turn(calls(("read_file", {"name": "shot.png"})), "It is red.")
    office.ask("what is in Bob's screenshot?", root)

    assert "shot.png" in office.model.asked[0].text("user")
    assert [len(images(asked)) for asked in office.model.asked] == [0, 1]
    assert office.replies(root) == ["It is red."]


def test_a_scan_is_shown_as_its_pages_a_few_at_a_time(office):
    first, *rest = (Image.effect_noise((60, 80), 40 + number) for number in range(10))
    scan = saved(lambda out: first.save(out, "pdf", save_all=True, append_images=rest))
    office.model.script = in_turn(calls(("read_file", {"name": "scan.pdf", "picture": 9})), "Read.")

    office.ask("what does it say?", files=[office.slack.attach("scan.pdf", scan)])

    before, after = office.model.asked
    assert "read_file with picture=9" in before.text("user")
    assert (len(images(before)), len(images(after))) == (8, 10)
    assert "[image: scan.pdf, page 10, below]" in after.text("user")


def test_when_the_model_refuses_images_she_goes_on_and_says_so(office):
    office.model.script = lambda asked: Fault(404, "no image input") if images(asked) else "Friday."
    request = office.ask("when do we ship?", files=[png(office)])

    [reply] = office.replies(request)
    assert reply.startswith("Friday.")
    assert "couldn't see the images" in reply


def test_images_are_limited_in_number_and_gone_after_compaction(office):
    office.model.script = in_turn(Fault(400, "prompt is too long"), "Done.")
    request = office.ask("compare these", files=[png(office, f"{n}.png") for n in range(9)])

    assert [len(images(asked)) for asked in office.model.asked] == [8, 0]
    assert "Pictures not shown here: 1." in office.model.asked[0].text("user")
    assert "no longer shown" in office.model.asked[1].text("user")
    assert "base64" not in office.model.asked_utility[-1].text()
    assert office.replies(request) == ["Done."]


def test_an_image_is_not_counted_as_text():
    part = dialogue.Said(
        "look", (dialogue.Image("a.png", "data:image/png;base64," + "A" * 500_000),)
    )
    assert dialogue.estimate_tokens([part]) < 2_100
