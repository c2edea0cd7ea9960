"""Greetings, thanks, praise and goodbyes: the words that ask for nothing."""

from lucy.pipeline.fast_path import GREETINGS
from lucy.pipeline.phrasebook import Phrasebook

_PRAISE = (
    "(?:great|good|nice|cool|awesome|perfect|amazing|excellent|brilliant|lovely|sweet|fantastic"
    "|wonderful|helpful|useful|funny|hilarious|the best|(?:a )?(?:lifesaver|star|legend|genius))"
)
_TOPIC = r"(?! (?:that|this|it) )(?: [a-z]+){1,4}$"  # Too few words to hide a request in.

PLEASANTRIES = (
    *GREETINGS,
    r"(?:many )?(?:thanks|thank you|cheers|ta|tysm|(?:i am )?(?:grateful|thankful))"
    rf"(?: a (?:lot|ton|million|bunch)|(?: so)?(?: very)? much| heaps| again)?(?: for{_TOPIC})?",
    rf"(?:(?:that|this|it|you) (?:is|was|are|were) )?(?:(?:very|really|super|so) )?{_PRAISE}"
    rf"(?: (?:job|work|one|stuff)(?: on{_TOPIC}| today)?| to know| (?:talk|chatt)ing \w+ you)?",
    r"you (?:rock|saved (?:me|my \w+))|well done|(?:i )?love (?:it|you|this)",
    rf"(?:glad|happy) to (?:hear|have|see){_TOPIC}|(?:that|it) (?:really )?help(?:s|ed)(?: a lot)?",
    r"(?:i |much |really )*appreciated?(?: it| you| (?:the|your) (?:help|assistance))?",
    r"(?:good)?bye(?: for now)?|good ?night|take care|that is all(?: i need(?:ed)?| for \w+)?",
    r"(?:(?:see|catch|talk to) you|talk)(?: later| soon| around| tomorrow| next week| \w+day)?",
    r"(?:have|enjoy) (?:a \w+|your|the) (?:day|night|weekend|one|evening)|hope you \w+ well",
    r"(?:ha)+|lol|lmao|wow|no (?:worries|problem)|my (?:bad|mistake)|got it|noted|makes sense"
    r"|i see",
)
SMALL_TALK = Phrasebook(PLEASANTRIES, asides=("mate|friend|team|all|with you",))
