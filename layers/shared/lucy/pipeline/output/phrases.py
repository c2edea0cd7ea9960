"""The closed lists: every phrase that polishing may drop, and every swap that it may make.

A rule chooses where; these lists alone say what. They are written with brackets, bars and question
marks, as in "hope (this|that)( all)? helps". The notation has no wildcard, so no entry can cover a
word that is not spelt out in it. Case and the punctuation between words do not count.
"""

import re

_NOTATION = {"(": "(?:", ")": ")", "|": "|", "?": "?", "'": "['’]"}


def one_of(phrases: str) -> str:
    """The pattern for an entry of these lists."""
    return f"(?i:{''.join(_NOTATION.get(each) or re.escape(each) for each in phrases)})"


AS_AN_AI = "as an? (AI( language model| assistant| model)?|(large )?language model)"
SORRY = (
    "(I (sincerely |do |deeply )?apologi(s|z)e|(my (sincere )?)?apologies"
    "|(I'm|I am) (so |very |really |truly )?sorry|sorry)"
)
FOR_NOTHING_MUCH = (
    " (for|about) (the|any|that|this|my) (earlier |previous )?"
    "(confusion|inconvenience|misunderstanding|mix-?up|oversight|mistake|error|trouble|delay)s?"
    "( (this|that|it|I) (may have |might have |has |may )?caused?( you)?| caused| earlier"
    "| in my (previous|last|earlier) (response|message|reply|answer))?"
)
REPHRASE = (
    "(please )?(try )?re(phras|word)(e|ing)?"
    "( that| it| this| (your|the) (question|request|query|message))?"
)
DEFLECTION = (
    f"((could|can|would) you (maybe |perhaps )?|maybe )?{REPHRASE}"
    "( for me| (and|or) try(ing)? again)?"
)

EMPHATIC_ASSENT = "absolutely|definitely"
ASSENT = "certainly|of course|sure( thing)?"
_THAT_IS = "(((that|this)('s| is)|what) an? (really |very |truly )?)?"
_SPLENDID = "great|excellent|wonderful|fantastic|brilliant|insightful|fascinating|awesome"
PRAISE = (
    f"{_THAT_IS}({_SPLENDID}|good|interesting|thoughtful) questions?"
    "|(thanks|thank you) for (asking|reaching out|(the|your) (great )?question)"
)
FLATTERY = f"{_THAT_IS}({_SPLENDID}) (point|idea|observation)"
_IF_YOU_NEED = (
    "((if|should) (you (have|need|want|run into)|you'd like|there('s| is| are))"
    "( any| anything| some)?( (other|more|further|additional|else|follow-up))?"
    "( (questions?|help|assistance|clarification|information|details?|concerns|issues))?"
    "( or (concerns|need( any| anything)?( further| more| else)?"
    "( (help|assistance|clarification|information|details?))?))?"
    "( (I can (help|assist|do)( you)?( with| for you)?|you need|you'd like))?"
    "( (about|with|on) (this|that|it|anything else))?"
    "|if anything( else)?( is|'s) unclear|if anything else comes up)"
)
EAGERNESS = (
    "((I'd|I would|I'll|I will) (be (more than )?(happy|glad|delighted)|love)"
    "|(I'm|I am) (always |more than )?(happy|glad|here)|(always )?happy|glad) to (help|assist)"
    f"( you)?( out| further)?( with (that|this|it))?( today)?( {_IF_YOU_NEED})?"
)
INSIGHT_LABEL = "proactive (insight|suggestion|tip)s?"

HOPE = (
    "(I )?hope(fully)? (this|that|it)( information)? (helps|helped|(is|was) (helpful|useful)"
    "|clears (things|it) up|answers your question|clarifies things)"
)
_FEEL_FREE = (
    "(please |just )?((feel free|do(n't| not) hesitate) to "
    "(ask( me)?|reach out|let me know|get in touch|ping me|contact me)|reach out)( any ?time)?"
)
_GET_IN_TOUCH = f"({_FEEL_FREE}|(please |just )?let me know( any ?time)?)"
OPEN_OFFER = (
    f"{_GET_IN_TOUCH} ({_IF_YOU_NEED}|with any questions)|{_FEEL_FREE}"
    f"|{_IF_YOU_NEED},? ({_GET_IN_TOUCH}|just ask|I'm here( to help)?)"
    "|(is there )?anything else (I can (help|assist|do)( you)?( with| for you)?"
    "|you need|you'd like to know)( today)?"
)
SMILE = "😊|🙂|😀|😃|😄|😁|🤗|☺\ufe0f?|🎉|✨|🙌|👍|🚀|:(smile|blush|slightly_smiling_face|tada):?"

MOREOVER = "moreover|furthermore|additionally"
TRANSITION = (
    f"{MOREOVER}|in (addition|conclusion|summary)|to (summari(s|z)e|sum up)|notably|importantly"
)
NOTE = (
    "it('s| is) (also )?(worth (noting|mentioning|pointing out)|important to (note|mention"
    "|point out))|it should (also )?be noted|it goes without saying"
)
BARE_NOTE = "it('s| is) (worth noting|important to note)|worth (noting|mentioning)"
PREAMBLE = (
    "needless to say|in today's (fast-paced|digital|modern|ever-(changing|evolving)) "
    "(digital |business )?(world|age)"
)

DROPS = (
    AS_AN_AI,
    f"{SORRY}({FOR_NOTHING_MUCH})?( but)?",
    f"{DEFLECTION}( please)?|{REPHRASE} or",
    f"{EMPHATIC_ASSENT}|{ASSENT}",
    f"({PRAISE}|{FLATTERY}|{EAGERNESS}|{HOPE})( and)?",
    f"(💡 ?)?{INSIGHT_LABEL}",
    OPEN_OFFER,
    SMILE,
    TRANSITION,
    f"({NOTE}|{BARE_NOTE})( that)?|please note that|{PREAMBLE}",
)

SWAPS = {
    "I apologi(s|z)e": "sorry",
    "(wasn't able|was not able|was unable) to": "couldn't",
    "I('m| am) (not able|unable) to": "I can't",
    "I encountered": "I hit",
    "something went wrong": "that didn't work",
    "tool( |-)call": "step|request",
    "tool( |-)calls": "steps|requests",
    "(running into|getting stuck in) a loop": "getting stuck",
    f"{REPHRASE} or giving": "give",
    f"{REPHRASE} or providing": "provide",
    f"{REPHRASE} or sharing": "share",
    f"{REPHRASE} with": "give me",
    EMPHATIC_ASSENT: "yes",
    MOREOVER: "also|too",
    f"({BARE_NOTE}) (however|though) that": "however",
    "(generally|broadly) speaking": "in general",
    "(an? )?delv(e|es|ed|ing)": "(a )?(digs?|dug|digging)",
    "(an? )?(leverag|utili(s|z))(e|es|ed|ing)": "(an? )?us(e|es|ed|ing)",
    "(an? )?pivotal": "(an )?important",
    "(an? )?((of )?paramount importance|paramount)": "(an )?essential",
    "(an? )?multifaceted": "(a )?complex",
    "(an? )?seamless(ly)?": "(a )?smooth(ly)?",
    "(an? )?game(-| )changer": "(a )?big change",
    "(an? )?ever-(evolving|changing)": "(a )?changing",
    "(an? )?(rich|vibrant|complex|intricate) tapestry": "(a )?mix",
    "(an? )?beacon": "(a )?source",
    "(an? )?testament to": "(a )?sign of",
    "plethora|myriad": "lot",
    "landscape": "environment|world",
    "not (just|only) about": "about",
    "isn't (just|only) about": "is about",
    "it's (also )?about": "and about",
}
