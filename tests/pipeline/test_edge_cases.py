import pytest

from lucy.pipeline.edge_cases import decide_thread_interrupt, is_status_query, is_task_cancellation

STATUS_QUERIES = [
    "any update?",
    "done?",
    "Hey, how’s it coming along? :eyes:",
    "how long until it's ready",
    "what r u doing rn",
    "is the task I gave you finished yet?",
    "when it will be ready?",
    "sorry to nag, any joy with that?",
    "Kindly share the status of the same",
]
CANCELLATIONS = [
    "STOP",
    "nvm cancel that",
    "no, don’t bother",
    "can you stop?",
    "forget it, I found it",
    "Oops, cancel - wrong channel",
    "please stop what you're doing",
    "yeah nah, bin it",
    "this is no longer required",
    "no need, Priya already sent it",
    "stop - the meeting got cancelled so we don't need it",
    "cancel the export you're doing",
]
LOOKALIKES = [
    # The opposite, or a doubt.
    "don't cancel that",
    "no cancel",
    "cancel?",
    "did it stop",
    "cancel that... actually no",
    # A change to the task.
    "never mind the typo, keep going",
    "stop after the first ten",
    "cancel it and start over with March",
    "ignore that one",
    "ignore my last message",
    "don't proceed yet",
    "drop it here",
    "tell me when it's done",
    "can you have it ready in 5 minutes?",
    "stop, the meeting was cancelled and Bo needs to know",
    "cancel it, tell them it is already paid",
    "stop, I already paid but only half",
    "stop, email Bo that it's cancelled",
    # About something else.
    "cancel my 3pm",
    "cancel wrong invoice",
    "write a progress report",
    "any update from Priya?",
    "tests are red on main",
    # A report or an order rather than a question.
    "done",
    "almost there",
    "update please",
    "it's still loading for me",
    "thanks for the quick update",
    # Quoted, struck out, or said to somebody else.
    "&gt; stop",
    "`stop`",
    "~stop~",
    "<@U2> stop",
    "<@U2> any update?",
    "",
]


def action(message, running=True, depth=2):
    return decide_thread_interrupt(message, running, depth).action


@pytest.mark.parametrize("message", STATUS_QUERIES)
def test_a_question_about_the_task_gets_its_status(message):
    assert is_status_query(message)
    assert action(message) == action(message, depth=0) == "status_reply"


@pytest.mark.parametrize("message", CANCELLATIONS)
def test_calling_the_task_off_cancels_it(message):
    assert is_task_cancellation(message)
    assert action(message) == action(message, depth=0) == "cancel_task"


@pytest.mark.parametrize("message", LOOKALIKES)
def test_a_message_that_only_shares_their_words_joins_the_task(message):
    assert not is_status_query(message)
    assert not is_task_cancellation(message)
    assert action(message) == "join_task"


@pytest.mark.parametrize("message", STATUS_QUERIES + CANCELLATIONS)
def test_a_request_before_or_after_a_stock_phrase_is_never_lost(message):
    assert action(f"{message} also add the Q3 figures") == "join_task"
    assert action(f"Add the Q3 figures.\n{message}") == "join_task"


@pytest.mark.parametrize("message", ["stop", "any update?", "add a chart"])
def test_with_no_task_running_there_is_nothing_to_interrupt(message):
    assert action(message, running=False) == "respond_independently"


def test_a_new_request_outside_the_thread_stands_alone():
    assert action("book a room", depth=0) == "respond_independently"
