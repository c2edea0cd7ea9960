from lucy.local.model.prompt import CHARACTERS, SYSTEM, simplify
from lucy.pipeline.prompt import as_data


def test_only_the_spoken_words_reach_the_tiny_model():
    asked = f"{as_data('the time', 'Monday')}\n\nA note on tone.\n\nAda (<@U1>): what is DNS?"
    messages = [
        {"role": "system", "content": "A page of rules."},
        {"role": "user", "content": [{"type": "text", "text": asked}, {"type": "image_url"}]},
        {"role": "system", "content": "A module."},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "tool_call_id": "1", "content": "A result."},
    ]
    assert simplify(messages) == [
        {"role": "system", "content": SYSTEM},
        {"role": "user", "content": "what is DNS?"},
    ]


def test_old_turns_make_room_and_a_long_paste_keeps_both_ends():
    messages = [
        {"role": "user", "content": "an old question"},
        {"role": "assistant", "content": "an old answer"},
        {"role": "user", "content": f"Look: {'x' * 10 * CHARACTERS} what is it?"},
    ]
    _, question = simplify(messages)

    assert question["content"].startswith("Look:")
    assert question["content"].endswith("what is it?")
    assert len(question["content"]) < CHARACTERS + 10
