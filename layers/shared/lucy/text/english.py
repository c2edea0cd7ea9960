"""Enough English grammar for phrases such as "create a ticket"."""

import re


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_IRREGULAR_PAST = {
    "begin": "began", "bring": "brought", "broadcast": "broadcast", "build": "built",
    "buy": "bought", "choose": "chose", "cut": "cut", "do": "did", "draw": "drew", "find": "found",
    "forget": "forgot", "freeze": "froze", "get": "got", "give": "gave", "hide": "hid",
    "hold": "held", "keep": "kept", "leave": "left", "make": "made", "overwrite": "overwrote",
    "pay": "paid", "put": "put", "read": "read", "rebuild": "rebuilt", "rerun": "reran",
    "resend": "resent", "reset": "reset", "rewrite": "rewrote", "run": "ran", "see": "saw",
    "sell": "sold", "send": "sent", "set": "set", "shut": "shut", "speak": "spoke",
    "split": "split", "take": "took", "tell": "told", "think": "thought", "undo": "undid",
    "unset": "unset", "withdraw": "withdrew", "write": "wrote",
}  # fmt: skip
# One syllable, or stress on the last: these double their final consonant.
_DOUBLES = re.compile(
    r"[^aeiou]*[aeiou][bdgklmnprt]|un(?:ban|pin|set|star|tag)|re(?:run|set)"
    r"|submit|commit|permit|transfer|refer|cancel|label|format|forget|begin|debug|control"
)
_UNCOUNTED = word_set(
    "access analytics audio availability code content data documentation everything feedback funds"
    " history info information knowledge mail media memory metadata money music news progress"
    " research speech spend text traffic usage work"
)
_IRREGULAR_PLURALS = {"person": "people", "child": "children", "analysis": "analyses"}


def present_participle(verb: str) -> str:
    if _DOUBLES.fullmatch(verb):
        return f"{verb}{verb[-1]}ing"
    return f"{verb[:-1]}ing" if re.search(r"[^e]e$", verb) else f"{verb}ing"


def past(verb: str) -> str:
    if verb in _IRREGULAR_PAST:
        return _IRREGULAR_PAST[verb]
    if _DOUBLES.fullmatch(verb):
        return f"{verb}{verb[-1]}ed"
    return re.sub(r"(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed"


def takes_no_article(noun: str) -> bool:
    """Whether a noun is plural already, or cannot be counted."""
    is_plural = bool(re.search(r"(?<![su])(?<!si)(?<!lia)(?<!nva)s$", noun))
    return is_plural or noun in _UNCOUNTED or noun in _IRREGULAR_PLURALS.values()


def plural(noun: str) -> str:
    if takes_no_article(noun):
        return noun
    if re.search(r"(?:s|x|z|ch|sh)$", noun) and noun not in _IRREGULAR_PLURALS:
        return f"{noun}es"
    return _IRREGULAR_PLURALS.get(noun) or re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"


def article(word: str) -> str:
    """The article for a word, by sound: "an SMS" and "an hour", but "a URL" and "a user"."""
    if word.isupper() or re.fullmatch(r"[A-Z]+\d+", word):
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    vowel_sound = r"(?!uni[^dmn]|us[aeu]|ut[io]|eu|one)[aeiou]|hour|honou?r"
    return "an" if re.match(vowel_sound, word.lower()) else "a"


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
