import pytest

from lucy.local.slack.records import LUCY

FOLLOW_UP = "which renewals are due"


def was_asked(office):
    return any(m["content"].endswith(FOLLOW_UP) for a in office.model.asked for m in a.messages)


@pytest.mark.parametrize("opening", ["hi", "list the tickets"])
@pytest.mark.parametrize("seconds", [0, 60])
def test_a_follow_up_is_answered_however_far_ahead_of_its_mention(office, opening, seconds):
    root = office.slack.write(office.ann, office.channel, f"{LUCY.mention} {opening}")
    office.clock.time += seconds
    office.say(FOLLOW_UP, root)
    for event in office.slack.events(root):
        assert office.deliver(event) == 200
    office.work()
    assert was_asked(office)
    assert office.replies(root).count("Noted.") == 1


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_follow_up_behind_a_later_mention_is_judged_as_when_written(office, is_interrupted):
    root = office.ask()
    if is_interrupted:
        office.say("I can take that", root, by=office.bob)
    delayed = office.slack.write(office.ann, root, FOLLOW_UP)
    office.ask("and the invoices", root)
    assert office.deliver(office.slack.events(delayed)[0], retry=2) == 200
    office.work()
    assert was_asked(office) != is_interrupted
