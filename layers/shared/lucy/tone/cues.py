"""The phrases that show how someone feels, matched against lower-case words without apostrophes.

A strong cue settles a signal, so it is a phrase that a calm work message would not hold: never a
bare word such as "down" or "urgent". A faint one leaves it to the utility model.
"""

from dataclasses import dataclass

_VERY = (
    r"(?:(?:so+|very|really|super|just|still|completely|totally|pretty|a bit|a little|kind of"
    r"|incredibly|truly|honestly|absolutely|getting|feeling) ){0,4}"
)
_I_AM = rf"(?:i am|i was|i have been|(?:i |^|been )(?:feel|felt|feeling)|ma[kd]es? me|^am) {_VERY}"
_THIS_IS = rf"(?:(?:this|that|it) (?:is|was) |^){_VERY}"
# A word such as "down" or "lost" is a feeling only where nothing follows to give it another sense.
_ENDS = r"(?= (?:right now|today|lately|at the moment|these days|again|here|now|and|but)\b|\??$)"
_FAMILY = (
    r"(?:mum|mom|mother|dad|father|wife|husband|partner|son|daughter|kid|baby|brother|sister"
    r"|grand\w+|friend|dog|cat)"
)
_SOON = (
    r"(?:in|within) (?:the next )?(?:\d\d?|a few|five|ten|fifteen|twenty|an)(?: ?min\w*| hour|$)"
)


@dataclass(frozen=True)
class Cues:
    strong: tuple[str, ...]
    faint: str = "(?!)"
    emoji: str = "(?!)"
    """A pattern for emoji and smileys, matched against the text as it was typed."""


# In the order in which they win when a message shows several.
CUES = {
    "distressed": Cues(
        strong=(
            rf"(?:{_I_AM}|^{_VERY}(?=\w+{_ENDS}))(?:sad|scared|anxious|hopeless|worthless|lonely"
            r"|miserable|overwhelmed|panicking|terrified|heartbroken|devastated|depressed|grieving"
            r"|stressed|crying|dreading|burn(?:ed|t|ing) out|freaking out|falling apart|in tears"
            r"|not coping|at (?:my )?breaking point)(?! to\b)",
            rf"{_I_AM}(?:afraid|worried|drowning|struggling|useless|exhausted|upset|shaking|nervous"
            rf"|gutted|a mess|not (?:ok|good enough|doing (?:well|great|ok))){_ENDS}",
            rf"feel(?:ing)? {_VERY}(?:down|low|empty|broken|alone|awful|terrible|horrible|numb|sick"
            r"|hurt|like (?:a failure|a fraud|crying|giving up|this))(?! (?:for|to|is)\b)"
            r"|(?:so|really) (?:afraid|frightened|worried|upset)|^drowning in work|am i crying",
            rf"{_THIS_IS}(?:sad|scary)$|(?:terrifying|depressing|disheartening|heartbreaking)$"
            r"|hurts my feelings|breaks my heart|(?:scares|crushing) me|letting everyone down",
            r"(?:cannot|barely|have not) (?:cope|breathe|sleep|slept|stop (?:crying|shaking)"
            r"|think straight|(?:do|take|handle) (?:this|it) any ?more)|panic attack"
            r"|i (?:cannot|do not think i can) (?:keep (?:going|doing this)|go on)$",
            rf"my {_FAMILY} (?:\w+ ){{0,3}}(?:died|passed (?:away|this|last)|dying|diagnosed"
            rf"|left me|hospital|stroke|cancer)|(?:lost|lose|losing) my (?:job|{_FAMILY})"
            r"|miscarriage",
            r"(?:i |i have |i am |^)(?:just )?(?:got|was|being|been|getting) (?:fired(?! up)"
            r"|laid off|let go|made redundant)",
            r"hate (?:my life|myself)|want to (?:disappear|die|cry)|my (?:anxiety|depression|mental"
            r" health)|end of my (?:rope|tether)|barely (?:holding|keeping it)"
            r"|everything is falling apart|running on empty",
            rf"(?:everything|it all|it is all) (?:is )?{_VERY}too much{_ENDS}"
            r"|(?:having|had|been|going through) an? (?:\w+ )?(?:hard|rough|tough|terrible|awful) "
            rf"(?:time|week|day|month|patch){_ENDS}|^(?:bad|rough|awful) day$",
        ),
        faint=r"too much (?:for me|going on)|funeral|cried|giving up|my (?:divorce|marriage)"
        r"|not sure i can|i am (?:worried|struggling|drowning|exhausted)|(?:bad|terrible) news",
        emoji=r":(?:cry|sob|broken_heart|disappointed|pensive|fearful):|[😢😭💔😞😔😨]|:'?-?\((?!\w)",
    ),
    "urgent": Cues(
        strong=(
            r"asap(?= please| thanks| for| and|\??$)|urgently|drop everything"
            r"|hurry(?= up| please|$)",
            rf"(?:{_THIS_IS}|very |super )(?:urgent|(?:an )?emergency"
            r"|time[- ]?(?:sensitive|critical)|critical|top priority|p0|sev ?[01])(?= please"
            r"| request| help| the| we| i| \w+ is|$)",
            r"^(?:the |our )?(?:prod\w*|site|checkout|everything|payments?|api) (?:is|are) "
            rf"(?:down{_ENDS}|on fire)|we have been (?:breached|hacked)"
            r"|losing (?:money|orders) every",
            r"no time to (?:explain|lose|waste)|^no time$|running out of time"
            r"|(?:this|it) cannot wait$|(?:needs?|fix|do it|send it|help"
            r"|roll back) (?:\w+ ){0,3}(?:right (?:now|away)|straight away|immediately)$"
            r"|need (?:this|it|that|help) (?:now|fast|yesterday)$|clock is ticking|move fast$"
            r"|every (?:minute|second) counts",
            r"(?:needs? (?:this|it|that)(?: \w+){0,3}|due|deadline is"
            r"|(?:demo|call|meeting|flight|cert\w*) (?:is(?=.* and)|starts|boards|leaves"
            rf"|expires)) {_SOON}(?= and|$)|(?:demo|call"
            rf"|meeting) is (?:{_SOON}\n(?:fix|hurry|i need)|about to start)|^quick$",
            r"(?:client|customer|ceo|board) is waiting(?= on| for|$)"
            r"|^(?:customers|users) cannot (?:check|log|pay)",
        ),
        faint=r"as (?:fast|quickly|soon) as|immediately|right away|asap|urgent|minutes before",
        emoji=r":rotating_light:|🚨",
    ),
    "frustrated": Cues(
        strong=(
            rf"(?:{_I_AM}|^{_VERY})(?:frustrated|annoyed|irritated|furious|pissed|mad at|angry"
            r"|livid|appalled|fed up|(?:sick|tired) of \w+)"
            r"|(?:annoy|frustrat|irritat)(?:e?s|ed) me",
            r"(?:frustrating|annoying|irritating|infuriating|ridiculous)(?=$| that| how| when)"
            rf"|(?:{_THIS_IS}|(?:this \w+ is|you are|bloody) {_VERY})(?:unacceptable|useless"
            r"|garbage|rubbish|stupid|pathetic|unbelievable|a joke"
            r"|(?:such )?a (?:\w+ )?(?:mess|nightmare)|(?:not |un)helpful(?: at all)?)$"
            r"|this (?:stupid|bloody|damn) \w+",
            r"u+gh+(?!\.)|a+r+gh+|ffs|wtf|(?:god)?damn ?it|fuck\w*|bullshit|sucks(?! up| in)"
            r"|shut up|for (?:(?:gods|goodness) sake|the love of)|what the hell|for crying out loud"
            r"|shame on you|had enough$|what a (?:waste|mess|nightmare|joke)(?= of|$)"
            r"|waste of (?:my )?time|i (?:\w+ly )?hate (?:it|this|that|when|how)",
            r"(?:are )?you (?:have got to be )?kidding|what is (?:wrong with you|your problem)"
            r"|driving me (?:crazy|mad|nuts|insane|up the)|^seriously\?|^come on$|^i give up$",
            r"i already (?:(?:told|gave|asked) you|said)|how many times (?:do|have|must) i"
            r"|asked (?:you )?(?:twice|\w+ times)|how hard can it be|why is (?:this|it) so hard"
            r"|you (?:are not|never) listen\w*|(?:^|why do )you keep \w+ing|for the last time"
            r"|why (?:does|do) (?:this|it) keep|not what i asked|repeat myself|just do what i",
            r"^(?:(?:it|this|that) (?:is )?)?still (?:not work\w*|does not work|broken|wrong|down)"
            rf"{_ENDS}|^(?:it|this|that|you) (?:is |got it )?(?:broken?|wrong|failed"
            r"|crashed) (?:yet )?again$|^not again$|^(?:it|this|that) (?:just )?(?:does not work"
            r"|is broken)$|nothing (?:ever )?works",
            r"(?:second|third|fourth|fifth|\d+(?:rd|th)) time (?:i have (?:asked|told|had to)|you)"
            r"|every (?:single|damn) time$|losing (?:my )?patience|this is getting old"
            r"|^stop (?:lying|repeating|ignoring|giving me)"
            r"|you (?:\w+ly |just )?(?:ignored|messed up)",
        ),
        faint=r"(?:second|third|fourth|fifth) time|oh great|thanks for nothing|keeps? \w+ing"
        r"|still (?:not|broken|failing)|unacceptable|useless|for hours",
        emoji=r":(?:rage|angry|facepalm|triumph|face_with_rolling_eyes):|[😡😠🤬😤🤦🙄]",
    ),
    "confused": Cues(
        strong=(
            rf"(?:{_I_AM}|^{_VERY}|(?:so|really|as) )(?:confused|baffled|puzzled|stumped)"
            rf"|confus(?:ed|es|ing) me|{_THIS_IS}confusing|(?:{_I_AM}|totally )lost{_ENDS}"
            r"|you (?:have )?lost me|^(?:wait )?(?:huh\??|what\?)$|^come again\??$"
            r"|^wait\swh\w+(?: one)?\?|over my head",
            r"(?:i|still) (?:\w+ )?(?:do not|did not|cannot|am not) (?:\w+ly |quite |even )?"
            r"(?:understand(?= (?:th\w+|you\w*|it|wh\w+|how|any\w*)\b|\??$)"
            r"|(?:get|see) (?:what|why|how)|(?:get (?:it|this|that)"
            r"|follow(?:ing)?(?: you)?)(?= at all|$| \W))"
            r"|^(?:do not|not) (?:get it|follow(?:ing)?|understand)$",
            r"(?:makes? (?:no|zero)|not (?:even )?make(?: any| much)?|none of this makes) sense"
            r"(?! to (?!me))|not add up|(?:am i|i must be) missing something|what am i missing"
            r"|cannot (?:work out|figure out|tell from|make sense of (?:this|it)|wrap my head)",
            r"(?:not (?:\w+ )?sure|no (?:idea|clue)|do not know|idk) (?:i (?:follow|understand)"
            r"|what (?:you|this|that|it)(?: \w+)? (?:mean\w*|referring|saying|asking)"
            r"|what (?:is going on|(?:this|that|it) is))|^i (?:have|had) no idea$",
            r"what (?:do you|does (?:that|this)) (?:even )?mean|are you talking about"
            r"|are we looking at\?|(?:not|none of this is) clear to me|scratching my head"
            r"|struggling to (?:understand|follow)|did not you (?:just )?say",
        ),
        faint=r"unclear|i thought (?:you|we|it)|which is it|no (?:idea|clue)|confusing",
        emoji=r":(?:confused|face_with_spiral_eyes):|[😕😵]",
    ),
    "playful": Cues(
        strong=(
            r"^lol+|lol+$|lmf?ao+|rofl|a?(?:ha){2,}h?|^ha$|(?:he){2,}$|jk$|just kidding|hilarious"
            r"|i (?:\w+ )?laugh(?:ed|ing)|crack(?:s|ed) me up|(?:so|you are) funny",
            r"(?:tell|give) (?:me|us) (?:a|an|your) (?:\w+ ){0,2}(?:joke|pun|riddle)"
            r"|roast (?:me|my)|who would win(?= in a|$)|^knock knock|robot overlord|beep boop"
            r"|like a pirate|rock paper scissors|asking for a friend"
            r"|(?:puny|mere) (?:humans|mortals)|do you dream|are you (?:secretly|sentient)"
            r"|bet you cannot|world domination|favou?rite (?:ro)?bot",
        ),
        faint=r"dare you|admit it|bet you|would you rather|plot twist",
        emoji=r":(?:joy|rofl|laughing|wink|smirk|zany_face|stuck_out_tongue\w*):|[😂🤣😜😝😏😉🤪]|[:;]-?[Pp]\b|;\)|\bxD\b",
    ),
    "celebrating": Cues(
        strong=(
            r"ya+y+(?! or)|wo+ ?ho+|wo{2,}t|hoo?ray|^congrat\w+(?= to| on| everyone| all| team|$)"
            r"|yes{3,}|lets go{2,}|^(?:(?:great|big|huge|amazing|fantastic) news|boom|high five"
            r"|(?:heck|hell) ye\w+)$|huge win|^what a (?:\w+ )?(?:result|win|day)$|^new record for"
            r"|loved it$",
            r"(?:we|i|you) (?:finally |just )*(?:(?:did|nailed|crushed|smashed) it|pulled it off"
            r"|won|shipped|launched)(?: team)?$|^nailed (?:it|the)|^it works$"
            r"|finally (?:work(?:s|ed)|live|(?:fixed|did) it)$",
            r"(?:we |i |^)(?:finally |just )*(?:(?:closed|landed|won|got|passed) (?:the"
            r"|my) (?:\w+ )?(?:deal(?: of the \w+)?|job|offer|contract|exam)|got promoted"
            r"|(?<=just )(?:signed|closed|landed) \w+|(?:hit|beat) (?:our|the) (?:target|goal"
            r"|record))$",
            rf"(?:{_I_AM}|^)(?:proud|excited|stoked|pumped|thrilled|delighted|ecstatic"
            r"|over the moon)(?! to\b)|(?:so+|very|ma[kd]es? me) (?:happy|glad|proud"
            r"|excited)(?! to (?!hear|have|see))|i am (?:happy|glad) (?:for you|to hear|i|we)"
            r"|made (?:my day|me smile)|not be happier|best (?:day|week|month|quarter"
            r"|thing) (?:i have |we have )?ever|^feels good$",
        ),
        faint=r"(?:we|i) (?:just )?(?:shipped|launched|signed|passed)|amazing|all green|good news",
        emoji=r":(?:tada|partying_face|champagne|confetti_ball|raised_hands):|[🎉🥳🍾🎊🙌]",
    ),
}
