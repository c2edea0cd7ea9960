"""De-AI: the habits that give a model away, each with its weight in the score and a plainer form.

A stock phrase is dropped only when it is a whole sentence or opens one, and a word is swapped only
in its figurative use. Capitals matter: `Pivotal` is somebody's name.
"""

import re

from lucy.pipeline.output import dashes, phrases
from lucy.pipeline.output.document import ATOM, CAPITAL, CLOSERS, OPENERS
from lucy.pipeline.output.grammar import (
    DASH,
    END,
    NOT_MID_SENTENCE,
    OPENING,
    START,
    STYLE,
    drop,
    in_place_of,
    sentence_before,
    swap,
    word,
)
from lucy.pipeline.output.phrases import one_of
from lucy.pipeline.output.rules import Rule

_PAUSE = rf"(?:, |{DASH}|: )"
_CLAUSE = r"(?=(?:I|we|you|it|the|here|there|this|that|let|just|your)\b)"
_AFTER_LABEL = (
    rf"{NOT_MID_SENTENCE}(?:{START}|(?<=: )|(?<=:[{CLOSERS}] )|(?<=\W [{OPENERS}])|"
    r"(?<=[\U0001f300-\U0001faff\ufe0f] ))"
)
_OPENS_REPLY = rf"(?<!\w)(?:\A{STYLE}|(?<={CAPITAL})|(?<=\AYes\. ))"
_THEN_THE_ANSWER = rf"(?:{END}|{STYLE}{_PAUSE}(?:and )?{_CLAUSE})"
# With no "that", only a verb tells "noting the trial ends" from "noting the date in your diary".
_A_CLAUSE = (
    r"(?:I|we|they|he|she|there)\b|(?:it|you)['’]|"
    r"(?!(?:how|wh\w+|down|in|on|to|for|here|as|if)\b)"
    r"(?:(?!(?:that|wh\w+|how|because|since|so|as|if|in|before|after|and|but)\b"
    rf"|(?<=[a-z] )(?<!noting )(?<!note )(?:I|we|you|they|he|she|it)\b)[\w$%'’{ATOM}-]+ ){{1,4}}"
    r"(?:(?:is|are|was|were|has|have|had|does|do|did|could|would)(?:n['’]t)?|will|won['’]t|can"
    r"|may|must|only|still|(?:end|expire|include|exclude|require|cover|start|take|need)s"
    r"(?= (?!of\b))|fell|rose)\b"
)
_NOTE_THAT = (
    rf"{one_of(phrases.NOTE)} (?:that |(?={_A_CLAUSE}))"
    r"(?!down\b)(?![^.!?\n]{0,200} and that )"
)
_OBJECT = (
    rf"(?= (?:the|an?|our|your|their|its|my|this|that|these|those|existing|it|them|[A-Z{ATOM}]))"
)
_NOT_FINANCE = (
    r"(?! (?:\w+ )?(?:ratios?|up|balance sheet|positions?|equity|assets|debt|capital|buyouts?"
    r"|loans?|ETFs?|portfolio)\b| (?:of|over|against|in|on|is|was|and|or|at|to)\b)"
)
_ENDINGS = {"e": "use", "es": "uses", "ed": "used", "ing": "using"}


def _use(match: re.Match[str]) -> str | None:
    if match["article"]:
        return None
    return swap(_ENDINGS[match["ending"]])(match)


def _dig(match: re.Match[str]) -> str:
    return swap({"e": "dig", "es": "digs", "ed": "dug", "ing": "digging"}[match["ending"]])(match)


def _assent(match: re.Match[str]) -> str:
    """Drop an opening assent. "Absolutely!" before a statement may be an answer, so a yes stays."""
    announces = re.match(r"(?i)$|\n|here\b|let\b|I\b", match.string[match.end() : match.end() + 5])
    if announces or not match["emphatic"]:
        return drop(match)
    return match[0].replace(match["emphatic"], "Yes").replace("!", ".")


def _also(match: re.Match[str]) -> str:
    if match["joint"]:
        return match["joint"] + " "
    follows_verb = re.search(r"\b(?:is|are|was|were|has|have|will|can)$", sentence_before(match))
    return " also " if follows_verb else ", too, "


def _power_word(name: str, pattern: str, plain: str, cues: str = "") -> Rule:
    return Rule(name, cues or name, word(pattern), swap(plain), weight=2)


_OPENINGS = (
    Rule(
        "assent",
        "certainly|absolutely|definitely|of course|sure",
        rf"{OPENING}(?<![.?] )(?:(?P<emphatic>{one_of(phrases.EMPHATIC_ASSENT)})"
        rf"|{one_of(phrases.ASSENT)})(?:{END}|{STYLE}{_PAUSE}(?=(?:I|here|let|happy)\b))",
        _assent,
        weight=2,
        may_be_the_answer=True,
    ),
    Rule(
        "praise",
        "question|for asking|reaching out",
        _OPENS_REPLY + one_of(phrases.PRAISE) + _THEN_THE_ANSWER,
        drop,
        weight=2,
    ),
    Rule(
        "flattery",  # A plain "Good idea" is a verdict, and stays.
        "point|idea|observation",
        _OPENS_REPLY + one_of(phrases.FLATTERY) + _THEN_THE_ANSWER,
        drop,
        weight=2,
        may_be_the_answer=True,
    ),
    Rule(
        "fawning",
        "absolutely right",
        rf"{START}(You(?:['’]re| are)) absolutely right\b",
        r"\1 right",
        weight=2,
    ),
    Rule(
        "eagerness",
        "to help|to assist",
        OPENING + one_of(phrases.EAGERNESS) + _THEN_THE_ANSWER,
        drop,
        weight=2,
        may_be_the_answer=True,
    ),
    Rule(
        "insight-label",
        "proactive ",
        rf"(?:^💡 ?{STYLE}|{_AFTER_LABEL})(?=P){one_of(phrases.INSIGHT_LABEL)}{STYLE}"
        rf"(?:(?::|{DASH}){STYLE} ?|$)",
        drop,
        weight=2,
    ),
)

_CLOSINGS = (
    Rule(
        "hope-this-helps",
        "hope",
        rf"{OPENING}{one_of(phrases.HOPE)}"
        rf"(?:{END}|(?:, |{DASH}|,? and )(?=let me|feel free|please))",
        drop,
        weight=3,
    ),
    Rule(
        "open-offer",
        "let me know|feel free|hesitate|reach out|just ask|anything else",
        OPENING + one_of(phrases.OPEN_OFFER) + END,
        drop,
        weight=3,
    ),
)

_CONNECTIVES = (
    Rule(
        "transition",
        "moreover|furthermore|addition|in conclusion|in summary|to sum|notably|importantly",
        rf"{_AFTER_LABEL}(?=[A-Z])(?:{one_of(phrases.TRANSITION)}{STYLE},{STYLE} "
        rf"|{one_of(phrases.MOREOVER)}:? {_CLAUSE})",
        drop,
        weight=2,
    ),
    Rule(
        "transition-inside",
        " moreover,| furthermore,| additionally,",
        rf"(?=[;,ab])(?:(?P<joint>;|\band|\bbut),?|(?<=\w),) {one_of(phrases.MOREOVER)}, ",
        _also,
        weight=2,
    ),
    Rule(
        "hedge",
        "worth |important to|be noted|without saying|needless to|please note|in today",
        rf"{_AFTER_LABEL}(?=[A-Z])(?:{_NOTE_THAT}|{one_of(phrases.PREAMBLE)}, |Please note that "
        rf"|{one_of(phrases.BARE_NOTE)}"
        r"(?:[:,] (?!however|though)| that (?!down\b)(?![^.!?\n]{0,200} and that )))",
        drop,
        weight=2,
    ),
    Rule(
        "hedge-with-contrast",
        ", however, that|, though, that",
        rf"{START}It(?:['’]s| is) (?:worth noting|important to note), (?:however|though), that ",
        "However, ",
        weight=2,
    ),
    Rule(
        "hedge-inside",
        "worth |important to|be noted|without saying",
        rf"(?=[Ii]t)(?:(?<=[,;:—] )|(?<=\b[Bb]ut )|(?<=\b[Aa]nd )"
        rf"|(?<=though )|(?<={CAPITAL})){_NOTE_THAT}",
        "",
        weight=2,
    ),
    Rule(
        "generalisation",  # Reworded, not dropped: "in general" is not "always".
        "ly speaking",
        r"\b(?:[Gg]enerally|[Bb]roadly) speaking(?=,)",
        lambda match: in_place_of(match, "in general"),
        weight=2,
    ),
)

_POWER_WORDS = (
    Rule(
        "delve", "delv", word(r"[Dd]elv(?P<ending>e|es|ed|ing)(?= (?:\w+ )?into| deeper)"), _dig, 2
    ),
    Rule(
        "leverage",
        "leverag",
        word(
            r"(?:(?:(?<=\bcan )|(?<=ould )|(?<=\bwill )|(?<=['’]ll )|(?<=\bto )|(?<=\b[Ww]e )"
            rf"|(?<=\b[Yy]ou )|(?<=\bI )|(?<=et['’]s )|(?<=\b[Bb]y ))(?=l)|(?=leverag(?:es|ing))"
            r"|(?<!the )(?<!ur )(?<!ir )(?<!of )(?=l\w+ (?:the|an?|our|your|their|its|existing) )"
            rf"|(?<=\b[Ii]t )|{START}(?=L\w+ (?:the|an?|our|your|existing) ))"
            rf"[Ll]everag(?P<ending>e|es|ed|ing)(?= ){_NOT_FINANCE}"
        ),
        _use,
        weight=2,
    ),
    Rule(
        "utilize",
        "utiliz|utilis",
        # "80% utilized" is a measurement, so the past form needs an object.
        word(rf"[Uu]tili[sz](?P<ending>(?:e|es|ing)(?= \w)|ed{_OBJECT})"),
        _use,
        weight=2,
    ),
    _power_word(
        "pivotal", r"pivotal(?! (?:trial|stud|phase|[Pp]hase|clinical|joint))", "important"
    ),
    _power_word("paramount", r"(?:of )?paramount importance|paramount", "essential"),
    _power_word("multifaceted", r"multifaceted", "complex"),
    _power_word("seamlessly", r"seamlessly", "smoothly"),
    _power_word(
        "seamless",
        r"seamless(?= (?:experience|integration|transition|onboarding|handoff|process|workflow))",
        "smooth",
    ),
    _power_word("game-changer", r"game[- ]changer", "big change", "changer"),
    _power_word(
        "evolving-landscape", r"ever-(?:evolving|changing) landscape", "changing world", "ever-"
    ),
    _power_word("ever-evolving", r"ever-(?:evolving|changing)", "changing", "ever-"),
    _power_word("tapestry", r"(?:rich|vibrant|complex|intricate) tapestry(?= of [a-z]+s\b)", "mix"),
    _power_word("beacon", r"beacon(?= of (?:hope|innovation|stability|inspiration))", "source"),
    _power_word("testament", r"testament to", "sign of"),
    _power_word("plethora", r"(?<=\b[Aa] )(?:plethora|myriad)(?= of)", "lot", "plethora|myriad"),
    Rule(
        "landscape",
        " landscape",
        r"\b(competitive|regulatory|business|market|digital|technology|vendor|threat|AI|SaaS)"
        r" landscape\b"
        r"(?! (?:mode|orientation|format|photo|paint|design|view|architect))",
        r"\1 environment",
        weight=2,
    ),
)

_SHAPES = (
    Rule(
        "not-just-about",
        "just about|only about",
        r"\b((?:[Ii]t|[Tt]his)(?:['’]s| is))(?: not|n['’]t) (?:just|only) "
        r"(about [^,;—.!?\n]{1,60}?)"
        r"(?:[,;]| ?—) ?it['’]s (?:also )?(?=about )",
        r"\1 \2 and ",
        weight=2,
    ),
    # This one only counts: no rewording of it is safe without understanding the sentence.
    Rule(
        "not-just",
        "t just ",
        r"(?:\bnot|n['’]t) just [^,;—.!?\n]{1,60}(?:[,;]|—) ?it['’]s ",
        r"\g<0>",
        weight=2,
    ),
    Rule("exclamations", "!!", r"(?<=\w)!{2,}(?!\S)", "!", weight=1),
    Rule("dash-pair", "—|–", dashes.PAIR, dashes.for_pair, weight=2),
    Rule("dash", "—|–", dashes.SINGLE, dashes.for_single, weight=1),
)

RULES = (*_OPENINGS, *_CLOSINGS, *_CONNECTIVES, *_POWER_WORDS, *_SHAPES)
