import pytest

from lucy.pipeline.fast_path import FastPathResult, evaluate_fast_path

POOLS = {"greeting": ["Hello."], "status": ["Here."], "help": ["I answer questions."]}


@pytest.mark.parametrize(
    ("message", "pool"),
    [
        ("Heyyy Lucy :blush:", "greeting"),
        ("Morning! How’s your day going?", "greeting"),
        ("👋🏽", "greeting"),
        ("ping", "status"),
        ("hey, u there?", "status"),
        ("HELP", "help"),
        ("hi, who are you and what can you do?", "help"),
    ],
)
def test_a_stock_message_is_answered_from_its_pool(message, pool):
    assert evaluate_fast_path(message, pools=POOLS) == FastPathResult(True, POOLS[pool][0], pool)


@pytest.mark.parametrize("message", ["", " \n", ".", ". . .", "…"])
def test_dots_and_blanks_get_a_greeting(message):
    assert evaluate_fast_path(message, pools=POOLS) == FastPathResult(True, "Hello.", "near_empty")


def test_there_is_a_reply_before_any_pool_has_been_stored():
    assert evaluate_fast_path("hi").response


@pytest.mark.parametrize(
    "message",
    [
        "hi, can you summarise #general",
        "hello world in Rust",
        "help me",
        "please help",
        "ping the team",
        "please test",
        "what can you do about the outage",
        "is anyone working today?",
    ],
)
def test_a_request_that_opens_like_a_stock_message_reaches_the_agent(message):
    assert evaluate_fast_path(message) == FastPathResult(is_fast=False)


@pytest.mark.parametrize("message", ["no", "42", "?", ":thumbsup:", "hola", "hi 你好"])
def test_short_answers_and_other_languages_reach_the_agent(message):
    assert not evaluate_fast_path(message).is_fast


@pytest.mark.parametrize("message", ["hi <@U2>", "<@U2> are you there?", "<@U2>", "hi <!here>"])
def test_a_message_that_names_somebody_else_is_never_canned(message):
    assert not evaluate_fast_path(message).is_fast


@pytest.mark.parametrize("message", ["hello?", "..."])
def test_nothing_in_a_thread_is_canned(message):
    assert not evaluate_fast_path(message, thread_depth=1).is_fast
    assert not evaluate_fast_path(message, has_thread_context=True).is_fast


def test_nothing_over_eighty_characters_is_canned():
    assert evaluate_fast_path("hi".ljust(80, "!")).is_fast
    assert not evaluate_fast_path("hi".ljust(81, "!")).is_fast
