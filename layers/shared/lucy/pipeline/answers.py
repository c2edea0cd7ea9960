"""Reading the utility model's answers. A useless one is never an error."""

import json

from lucy.conversation import Json


def json_object(text: str) -> Json:
    """The JSON object in an answer, whatever fence, thinking or chatter stands around it."""
    answer = text.rpartition("</think>")[2]
    try:
        found: Json = json.JSONDecoder().raw_decode(answer, answer.index("{"))[0]
    except (ValueError, RecursionError):
        return {}
    return found


def prose(text: str) -> str:
    """The answer without its thinking, or nothing if it holds no words."""
    answer = text.rpartition("</think>")[2].strip()
    return answer if any(map(str.isalpha, answer)) and not answer.startswith("{") else ""
