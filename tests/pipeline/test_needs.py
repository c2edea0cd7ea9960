import pytest

from lucy.pipeline.needs import NEEDS, classify_needs


@pytest.mark.parametrize(
    ("message", "need"),
    [
        ("thanks!", "small_talk"),
        ("what is the capital of Peru?", "small_talk"),
        ("What’s on my to-do list?", "recall"),
        ("the door code is 4411, remember that", "store"),
        ("remind me to call Bo and email Sue", "task"),
        ("<@U1> what's going on with the port strike lately? :eyes:", "lookup"),
        ("sort out the tickets in the tracker", "capability"),
        ("list the open tickets", "capability"),
        ("fix this python script", "capability"),
        ("and who owns that one?", "capability"),
        ("Hi Lucy! Could you email Ana and Bo the agenda? Thanks!", "capability"),
        ("review and merge the PR", "capability"),
        ("find last week's drafts and delete them", "capability"),
        ("Build failed again. Update is stuck. Please restart the worker.", "capability"),
        ("fix this\n```\ndelete the cache\nsend the mail\n```", "capability"),
        ("fix this\nERROR no route. check the config\n&gt; restart the pod", "capability"),
        ('post "save the date, and tell a friend" in #general', "capability"),
        ("write a script that reads the logs and send alerts", "capability"),
        ("restart the worker and let me know when it's done", "capability"),
    ],
)
def test_one_ordinary_request_is_one_sure_need(message, need):
    result = classify_needs(message)
    assert (result.needs, result.is_unsure) == ((need,), False)


@pytest.mark.parametrize(
    "message",
    [
        "I need to renew my passport, put that on my list",
        "I have to leave at 4pm, remind me then",
        "remind me, which floor is the lab on?",
    ],
)
def test_a_request_and_the_words_that_it_points_to_are_one_part(message):
    assert len(classify_needs(message).parts) == 1


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "Tell me today's weather and the exchange rate",
            [("lookup", "Tell me today's weather"), ("lookup", "the exchange rate")],
        ),
        (
            "Hi! Email Ana the deck, then remind me to call Bo.",
            [("capability", "Email Ana the deck"), ("task", "remind me to call Bo")],
        ),
        (
            "Two things:\n1. Close the Q3 epic\n2. Invite Bo to #ops",
            [("capability", "Close the Q3 epic"), ("capability", "Invite Bo to #ops")],
        ),
    ],
)
def test_several_requests_keep_their_order_and_words(message, expected):
    result = classify_needs(message)
    assert list(zip(result.needs, result.parts, strict=True)) == expected


@pytest.mark.parametrize(
    "message", ["the Henderson thing, same as ever", "envía el informe a Marta", "会議を消して"]
)
def test_a_fragment_or_another_language_is_unsure(message):
    assert classify_needs(message).is_unsure


@pytest.mark.parametrize(
    "message",
    [
        "who is the CEO of Initech?",
        "thanks, the Initech numbers too",
        "what is the sum of our invoices?",
        "how many miles is Bo from the office?",
        "what's the difference between plan A and Dana's plan?",
        "how do I get to the airport?",
        "convert 40 dollars to yen",
        "hi, is Priya in?",
        "hey deploy",
        "how do I submit an expense?",
        "tell me a joke. the server needs a restart too",
    ],
)
def test_what_may_need_a_tool_is_never_sure_small_talk(message):
    result = classify_needs(message)
    assert result.is_unsure or set(result.needs) != {"small_talk"}


@pytest.mark.parametrize(
    "unit", ["", " ", "a", "and ", "send Bo a note. ", '"', "`", "\n", "<@", ":a", "hi ", "add "]
)
def test_any_text_gives_a_short_checklist(unit):
    result = classify_needs(unit * (40_000 // max(len(unit), 1)))
    assert 1 <= len(result.needs) == len(result.parts) == len(result.reasons) <= 10
    assert set(result.needs) <= set(NEEDS)
    assert max(map(len, result.parts)) <= 120
