"""A message as people type it, reduced to plain clauses that rules can match."""

import re
import unicodedata

# Apostrophes are dropped first, so one entry covers a word however it was typed.
_SPELLED_OUT = {
    "whats": "what is", "hows": "how is", "wheres": "where is", "whens": "when is",
    "whos": "who is", "thats": "that is", "its": "it is", "youre": "you are", "im": "i am",
    "youve": "you have", "ive": "i have", "dont": "do not", "u": "you", "ya": "you", "r": "are",
    "ur": "your", "pls": "please", "plz": "please", "thx": "thanks", "ty": "thanks",
    "okay": "ok", "nvm": "never mind", "nevermind": "never mind", "rn": "right now",
    "doin": "doing", "goin": "going", "mornin": "morning", "anybody": "anyone", "@lucy": "lucy",
    "kindly": "please", "gonna": "going to", "gimme": "give me", "tmrw": "tomorrow",
    "cancle": "cancel", "cancell": "cancel", "canel": "cancel", "stpo": "stop", "staus": "status",
    "udpate": "update", "updaet": "update", "remeber": "remember", "wat": "what",
    "workin": "working", "comin": "coming", "lookin": "looking", "progres": "progress",
    "everythings": "everything is", "longs": "long is", "thisll": "this will", "abt": "about",
    "stauts": "status", "sotp": "stop", "stahp": "stop", "cacnel": "cancel", "cancl": "cancel",
    "updte": "update", "hlelo": "hello", "dat": "that", "dis": "this", "wen": "when",
    "mornign": "morning",
}  # fmt: skip

_DECORATION = re.compile(
    r":[\w+-]+:"  # Emoji as Slack's codes.
    r"|[\u231a-\u23ff\u2600-\u27bf\u2b50\ufe0f\u200d\U0001f300-\U0001faff]"  # Emoji as characters.
    r"|[:;]-?[()dp](?!\w)"  # Smileys.
)
_SILENT = re.compile(r"['‘’*\u200b\ufeff]|\b_|_\b|~$")
# A full stop or colon inside a word, as in "app.py" or "1:1", ends nothing.
_CLAUSE_END = re.compile(r"[!,;\n—–]|\.\.|[.:](?!\w)| - ")


def split_clauses(message: str) -> list[str]:
    """Return lower-case clauses without emoji or emphasis. A question keeps its mark.

    Mentions, links, quotes and words in any script stay, so that a rule for a whole
    clause fails on them: "Hi <@U1>!" is not "hi".
    """
    text = unicodedata.normalize("NFKC", message).lower()
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    text = text.replace(":wave:", " hi ").replace("👋", " hi ")
    text = _SILENT.sub("", _DECORATION.sub(" ", text)).replace("?", "?\n")
    return [clause for part in _CLAUSE_END.split(text) if (clause := _spell_out(part))]


def _spell_out(part: str) -> str:
    words = " ".join([_SPELLED_OUT.get(word, word) for word in part.rstrip("?").split()])
    return f"{words}?" if words and part.endswith("?") else words
