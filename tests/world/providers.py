"""What real providers refuse, from their documentation and from public bug reports."""

import json
import re
import uuid

THOUGHT = "Mulling-it-over"
"""Is in all the reasoning that a provider hands out."""
UNSIGNED = "skip_thought_signature_validator"


class Malformed(Exception):
    pass


def require(holds, why):
    if not holds:
        raise Malformed(why)


def check(asked):
    """The rules that some provider has, and that she keeps for all."""
    roles = [message["role"] for message in asked.messages]
    require(roles[0] == "system" and "system" not in roles[1:], "one system message, first")
    require(roles[-1] in ("user", "tool"), "the last message is not the user's")
    require(asked.body.get("max_tokens") or asked.body.get("max_completion_tokens"), "no limit")
    _check_calls(asked.messages)
    require(len(set(asked.tools)) == len(asked.tools) <= 128, "doubled or too many tools")
    for tool in asked.body.get("tools", []):
        if tool["type"] == "function":
            require(re.fullmatch(r"[\w-]{1,64}", tool["function"]["name"], re.ASCII), "tool's name")
            check_schema(tool["function"]["parameters"])


def _check_calls(messages):
    """Every call has a unique id, JSON arguments and its result straight after it."""
    waiting, seen = [], set()
    for message in messages:
        if message["role"] == "tool":
            require(waiting and waiting.pop(0) == message["tool_call_id"], "a result with no call")
            continue
        require(not waiting, "a call with no result")
        require(message["content"] or message.get("tool_calls"), "an empty message")
        for call in message.get("tool_calls", []):
            require(isinstance(json.loads(call["function"]["arguments"]), dict), "arguments")
            require(call["id"] not in seen, "a call's id is used twice")
            require(re.fullmatch(r"[\w-]{1,64}", call["function"]["name"], re.ASCII), "call's name")
            seen.add(call["id"])
            waiting.append(call["id"])
    require(not waiting, "a call with no result")


def check_schema(schema, is_top=True):
    kind = schema.get("type")
    require(kind == "object" or not is_top, "the top of a schema is not an object")
    require(kind in ("string", "integer", "number", "boolean", "array", "object"), "no one type")
    refused = schema.keys() & {"$ref", "$defs", "anyOf", "oneOf", "allOf", "not", "pattern"}
    require(not refused, f"a schema has {refused}")
    require(schema.get("maxLength", 0) < 2_000, "failed to parse grammar")
    require(all(isinstance(each, str) and each for each in schema.get("enum", [])), "an odd enum")
    require(set(schema.get("required", [])) <= set(schema.get("properties", {})), "required")
    require(kind != "array" or "items" in schema, "an array has no items")
    for inner in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        check_schema(inner, is_top=False)


class Provider:
    """One that does not reason."""

    teaches = True

    def refusal(self, asked):
        return None

    def amend(self, asked, message):
        pass


class Claude(Provider):
    """Binds a thinking block to its model, the tools, all earlier messages and the last block."""

    teaches = False

    def __init__(self):
        self._signed = {}

    def refusal(self, asked):
        previous = None
        for at, block in self.blocks(asked):
            text, prefix, follows = self._signed.get(block.get("signature"), (None, None, None))
            is_in_place = prefix == self._prefix(asked, at) and previous in (None, follows)
            if block["text"] != text or not is_in_place:
                return f"messages.{at}: Invalid `signature` in `thinking` block"
            previous = block["signature"]
        return None

    def amend(self, asked, message):
        if "reasoning_details" not in message:
            signature, earlier = uuid.uuid4().hex, self.blocks(asked)
            follows = earlier[-1][1]["signature"] if earlier else None
            self._signed[signature] = (THOUGHT, self._prefix(asked, None), follows)
            block = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
            message["reasoning_details"] = [block | {"text": THOUGHT, "signature": signature}]

    def forget(self):
        """As when another of OpenRouter's upstreams takes over."""
        self._signed.clear()
        self.teaches = True

    @staticmethod
    def blocks(asked):
        details = (
            (at, d) for at, m in enumerate(asked.messages) for d in m.get("reasoning_details", [])
        )
        return [(at, each) for at, each in details if each.get("format") == "anthropic-claude-v1"]

    @staticmethod
    def _prefix(asked, end):
        def words(message):  # Cache marks do not count.
            content = message["content"]
            if isinstance(content, list):
                content = [{k: v for k, v in p.items() if k != "cache_control"} for p in content]
            return message["role"], content, message.get("tool_calls"), message.get("tool_call_id")

        return json.dumps(
            [asked.model, asked.body.get("tools"), [*map(words, asked.messages[:end])]]
        )


class Gemini(Provider):
    """Signs a step's first call, and wants that back until a person speaks again."""

    def __init__(self):
        self._signed = {}

    def refusal(self, asked):
        turn = max(at for at, message in enumerate(asked.messages) if message["role"] == "user")
        for step in (m for m in asked.messages[turn:] if m.get("tool_calls")):
            extra = step["tool_calls"][0].get("extra_content", {})
            signature = extra.get("google", {}).get("thought_signature")
            if signature != UNSIGNED and self._signed.get(signature) != asked.model:
                return "Function call is missing a thought_signature in functionCall parts."
        return None

    def amend(self, asked, message):
        for call in message.get("tool_calls", [])[:1]:
            self._signed[signature := f"{THOUGHT}{uuid.uuid4().hex}"] = asked.model
            call["extra_content"] = {"google": {"thought_signature": signature}}


class DeepSeek(Provider):
    """Wants the reasoning of every step with calls back, in later turns too."""

    def refusal(self, asked):
        if any(m.get("tool_calls") and not m.get("reasoning_content") for m in asked.messages):
            return "The `reasoning_content` in the thinking mode must be passed back to the API."
        return None

    def amend(self, asked, message):
        message["reasoning_content"] = THOUGHT
