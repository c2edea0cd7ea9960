"""Runs the model. A worker process imports this, and loads the model by doing so."""

import os
from typing import Any, cast

from mistralrs import ChatCompletionRequest, ChatCompletionResponse, ModelDType, Runner, Which

# Half precision is slower on most CPUs.
_model = Which.Plain(model_id=os.environ["MODEL_FOLDER"], dtype=ModelDType.F32)
_runner = Runner(cast("Which", _model), token_source="none")


def handler(event: dict[str, Any], _context: object) -> dict[str, Any]:
    request = ChatCompletionRequest(
        model="default",
        messages=event["messages"],
        max_tokens=event["max_tokens"],
        # So small a model is at its best on the likeliest word, and loops unless discouraged.
        temperature=0.0,
        repetition_penalty=1.1,
    )
    response = cast("ChatCompletionResponse", _runner.send_chat_completion_request(request))
    return {
        "text": response.choices[0].message.content or "",
        "is_cut": response.choices[0].finish_reason == "length",
        "prompt_tokens": response.usage.prompt_tokens,
        "completion_tokens": response.usage.completion_tokens,
    }
