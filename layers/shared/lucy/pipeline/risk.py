"""How much harm an MCP tool could do. A server's hints are only its claims, so names count too."""

from itertools import pairwise

from lucy.conversation import Json, Risk
from lucy.pipeline.actions import words_of
from lucy.text.english import word_set

_READING = word_set(
    "get list search fetch read find query describe show view lookup retrieve count check preview"
)
_DESTROYING = word_set(
    "delete remove drop destroy purge erase wipe truncate terminate kill revoke reset cancel ban"
    " kick disable deactivate suspend overwrite rollback revert restart reboot shutdown uninstall"
)
_REACHING_OUT = word_set(
    "send post publish reply forward invite notify broadcast tweet dial text share announce page"
    " pay charge refund transfer wire buy purchase sell trade withdraw subscribe book checkout"
    " deploy merge push ship promote approve grant sign submit trigger"
)
# Harmless to read, but making or changing one reaches people or money.
_WEIGHTY_THINGS = word_set(
    "message email mail sms dm invitation notification campaign meeting payment payout invoice"
    " order subscription deployment release permission"
)
_WRAPPING = word_set("execute exec invoke eval dispatch proxy workbench bash shell")
_WRAPPING_IF_IT_WRITES = word_set("run call request")
_NAMES_ANOTHER_TOOL = word_set("tool tools tool_name tool_slug toolname action_name")
_DANGEROUS = _DESTROYING | _REACHING_OUT | _WRAPPING
_NOUNS_TOO = word_set("page text book")


def risk_of(name: str, annotations: Json, schema: Json) -> Risk:
    words = words_of(name)
    is_wrapper = not _NAMES_ANOTHER_TOOL.isdisjoint(map(str.lower, schema.get("properties") or ()))
    if annotations.get("read_only_hint"):
        verbs = _verbs(words)
        is_in_doubt = verbs & (_DANGEROUS - _NOUNS_TOO) or (is_wrapper and not verbs & _READING)
        return "approve" if is_in_doubt else "read"
    if annotations.get("destructive_hint", True) or is_wrapper:
        return "approve"
    named = {*words, *(word.removesuffix("s") for word in words)} - (_NOUNS_TOO - set(words[:1]))
    return "approve" if named & (_DANGEROUS | _WEIGHTY_THINGS | _WRAPPING_IF_IT_WRITES) else "write"


def only_reads(name: str) -> bool:
    """Whether the name of a tool that does not exist sounds like a read. It decides no card."""
    verbs = _verbs(words_of(name))
    return bool(verbs) and verbs <= _READING


def _verbs(words: list[str]) -> set[str]:
    """The verbs in a tool's name: `get_merge_request` only gets, while `find_and_merge` merges."""
    known = [word for word in words if word in _READING | _DANGEROUS]
    pairs = pairwise(words)
    return {*known[:1], *(word for before, word in pairs if before in ("and", "or", "then"))}
