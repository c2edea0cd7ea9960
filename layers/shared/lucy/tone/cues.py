"""The phrases that show how someone feels, matched against lower-case words without apostrophes.

A strong cue settles a signal. A faint one leaves it to the utility model.
"""

from dataclasses import dataclass

_VERY = (
    r"(?:(?:so+|very|really|super|just|still|completely|totally|pretty|a bit|a little|kind of"
    r"|getting|feeling) )*"
)
_I_AM = (
    rf"(?:i am|i was|i have been|we are|(?:i )?(?:feel|felt|feeling)|makes me|made me"
    rf"|am) {_VERY}"
)
_IT_IS = rf"(?:is|are|was|were|so+|how|very|really|still|bloody|^) ?{_VERY}(?:\w+ly )?"
_FAMILY = (
    r"(?:mum|mom|mother|dad|father|wife|husband|partner|son|daughter|kid|baby|brother|sister"
    r"|grand\w+|friend|dog|cat)"
)
_SOON = (
    r"(?:in|within) (?:the next )?(?:\d\d?|a few|five|ten|fifteen|twenty|thirty|half an|an"
    r"|the) ?(?:min\w*|hour\b|$)"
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
            rf"{_I_AM}(?:sad|scared|afraid(?! (?:that|the|i|we|it|not|you)\b)|anxious|worried"
            r"|down\b"
            r"|drowning|struggling(?! to (?:underst|follow))|hopeless|worthless|useless|alone"
            r"|lonely|miserable|awful|terrible"
            r"|horrible|numb|hurt|exhausted|stressed|upset|crying|shaking|nervous|dreading|gutted"
            r"|like (?:a failure|a fraud|crying|giving up)|not (?:ok|okay|coping|doing (?:well"
            r"|great|ok)))",
            r"overwhelmed|panicking|terrif(?:ied|ying)|heartbr\w+|devastat\w+|depress(?:ed|ing)"
            r"|grieving|disheart\w+|burn(?:ed|t|ing) out|freaking out|falling apart|in tears|^sad",
            rf"{_IT_IS}(?:sad|scary|painful|tragic|frightening|horrifying|creepy)|scares? me"
            r"|scared",
            r"(?:cannot|barely|have not) (?:cope|breathe|sleep|slept|stop crying|think straight"
            r"|(?:do|take|handle) (?:this|it) any ?more)|panic attack|breaking point|rock bottom",
            rf"my {_FAMILY} (?:\w+ ){{0,2}}(?:died|passed|hospital|dying|diagnosed|left me)"
            rf"|lost my (?:job|{_FAMILY})|passed away|(?:got|was|being|been|getting) (?:fired"
            r"|laid off|let go)",
            r"hate (?:my life|myself)|(?:it|this|that) (?:really )?hurts|breaks my heart|i miss\b"
            r"|so sorry (?:for|to hear)|(?:rough|awful|horrible|worst) (?:day|week|night)",
            r"(?:cannot|not think i can) (?:keep (?:doing|going|up)|go on|face)|(?:everything"
            r"|all|it) is (?:\w+ )?too much",
            r"crying(?! out loud| laughing)|want to (?:disappear|die|cry|quit)|my (?:anxiety"
            r"|depression)|end of my (?:rope|tether)",
            r"(?:lose|losing) my job|fire me|let(?:ting)? (?:everyone|\w+ \w+) down"
            r"|not good enough|running on empty|barely holding",
            r"(?:having|been|going through) an? (?:\w+ )?(?:hard|rough|tough|brutal|terrible"
            r"|difficult) (?:time|week|day|month|patch)",
            r"(?:got|had) (?:some )?(?:bad|terrible|awful) news|crushing me"
            r"|feel(?:ing)? (?:\w+ )?(?:sick|low|empty|broken)|nobody (?:\w+ ){0,4}(?:wants"
            r"|likes|cares)",
            rf"my {_FAMILY} (?:\w+ ){{0,3}}(?:stroke|cancer|accident|surgery|ill|sick)|divorce"
            r"|miscarriage|my marriage|lost the baby",
        ),
        faint=r"too much (?:for me|going on)|funeral|hospital|cried|giving up|not sure i can",
        emoji=r":(?:cry|sob|broken_heart|disappointed|pensive|fearful):|[😢😭💔😞😔😨]|:'?-?\((?!\w)",
    ),
    "urgent": Cues(
        strong=(
            r"asap|urgently|urgent(?! (?:tickets?|issues?|label|tag|priority|ones|emails?|items?))"
            r"|emergency(?! contact)|time[- ]?(?:sensitive|critical)|drop everything|hurry",
            r"^(?:p0|sev ?[01])\b|(?:prod\w*|site|checkout|everything|payments?|api) (?:is"
            r"|are) (?:down|on fire)",
            r"no time|(?:running )?out of time|cannot wait(?! (?:to|for|until))|right (?:away|this)"
            r"|need(?:ed)? (?:\w+ ){1,3}(?:now|fast|yesterday|immediately)|^(?:quick|quickly"
            r"|fast)$",
            rf"(?<!a )(?<!to )(?:need|due|starts?|expires?|boards|closes|ends|leaves|deadline"
            r"|launch|demo|call|meeting|live)"
            rf"(?: \w+){{0,6}} {_SOON}|(?:minutes|mins) (?:left|to go)|(?:client|customer|ceo"
            r"|board) is waiting",
            r"(?:just )?went down$|^(?:critical|production outage|all hands|blocker|(?:top"
            r"|high) priority|right now)\b|top priority|been (?:breached|hacked)",
            r"pronto|straight away|immediately|last minute|clock is ticking|move fast"
            r"|every (?:minute|second) counts|losing (?:money|orders|customers)",
            r"(?:fix|rotate|revoke|roll back|restart|help|lock|(?:do|send"
            r"|stop) it) (?:\w+ ){0,3}now$|on the (?:line|phone)|is blocking the",
            r"(?:have|got) (?:only )?(?:\d+|two|five|ten) min\w*|about to (?:walk|go|present"
            r"|start|board)|already start\w+|(?:customers|users|nobody) can(?:not)? (?:check|log"
            r"|pay|sign)",
            rf"(?:i am|we are) (?:\w+ ){{1,3}}{_SOON}",
        ),
        faint=r"deadline is|as (?:fast|quickly|soon) as",
        emoji=r":rotating_light:|🚨",
    ),
    "frustrated": Cues(
        strong=(
            r"frustrat\w+|annoy(?:s|ed|ing)|irritat\w+|infuriat\w+|furious|pissed|fed up|ridiculous"
            r"|unacceptable|(?:sick|tired) of|had enough|waste of|wasted|shame on|shut up|how dare",
            r"u+gh+|a+r+gh+|ffs|wtf|damn(?: ?it)?|fuck\w*|bullshit|crap\w*|sucks|idiot\w*|stupid"
            r"|dumb(?! \w+ down)|moron\w*|pathetic|disgusting|for (?:gods|goodness|the love)"
            r"|what the hell",
            rf"{_I_AM}(?:mad|angry|livid|done with)|i (?:\w+ly )?hate|{_IT_IS}(?:useless|garbage"
            r"|horrible|awful|a joke)",
            r"(?:are )?you (?:have got to be )?kidding|what is wrong with|driving me|seriously\?"
            r"|^come on$",
            r"(?:i )?already (?:told|gave|said|sent|asked)|how many times (?:do|have|must) i"
            r"|how hard (?:is|can)"
            r"|you (?:are not|never) listen\w*|you keep|why (?:does|do|is"
            r"|will) (?:\w+ ){1,3}(?:keep|never|always)",
            r"still (?:not work\w*|does not work|broken|wrong|failing)|(?:broke|broken|wrong"
            r"|failed) (?:yet )?again"
            r"|(?:not|yet|ever) again$|^(?:it|this|that) (?:just )?(?:does not work|is broken)$"
            r"|nothing works",
            r"(?:second|third|fourth|fifth|\d+(?:rd|th)) time (?:i|the|you|this|it|today)"
            r"|every (?:single|damn) time|(?:crashed|down|error|bug|wrong|froze) again",
            r"why (?:is (?:this|it) so|cannot (?:you|it|this))|just do what|not what i asked"
            r"|(?:i|we) asked (?:\w+ ){1,5}ago|repeat myself|stop (?:giving|telling|saying|doing)",
            r"crying out loud|^(?:jesus|jeez|geez|smh|unbelievable|good grief|seriously)\b"
            r"|i give up|over it$|this is getting old|losing (?:my )?patience|so much for",
            r"never works|not helpful|unhelpful|(?:is|what) an? (?:\w+ )?(?:mess|nightmare"
            r"|disaster|pain)|you (?:\w+ly |just )?(?:ignored|messed|screwed|broke)",
            r"cannot believe (?:\w+ ){1,3}(?:still|again)|been (?:fighting|stuck on|waiting"
            r"|at this)(?: \w+){0,4} (?:all day|for hours)|throw my \w+",
        ),
        faint=r"(?:second|third|fourth|fifth) time|oh great|thanks for nothing|keeps? \w+ing",
        emoji=r":(?:rage|angry|facepalm|triumph|face_with_rolling_eyes):|[😡😠🤬😤🤦🙄]",
    ),
    "confused": Cues(
        strong=(
            r"confus(?:ed|ing|es|ion(?! matrix))|baffl\w+|puzzl(?:ed|ing)|stumped"
            r"|^(?:wait )?huh\??$|huh\?"
            r"|over my head|lost me|come again|^(?:wait )?what\?$|eli5|scratching my head",
            r"(?:i|still) (?:\w+ )?(?:do not|did not|cannot|am not) (?:\w+ly |quite |even )?"
            r"(?:understand|get (?:it|this|that|what|why|how)|follow(?:ing)?|see (?:how|why))"
            r"|^(?:do not|not) (?:get|follow|understand)\w*",
            rf"{_I_AM}lost|(?:no|not make (?:any|much)?) ?sense|not add up|missing something"
            r"|am i missing",
            r"(?:cannot|trying to) (?:work out|figure out|tell (?:from|if|wh\w+)|make sense"
            r"|wrap my head)",
            r"(?:not (?:\w+ )?sure|no (?:idea|clue)|do not know|idk|unclear) (?:what|why"
            r"|how(?! to)|which|i (?:follow|understand))"
            r"|what (?:do you|does (?:that|this|it)) (?:even )?mean|(?:are you"
            r"|are we) (?:talking about|looking at)",
            r"zero sense|none of this|not (?:clicking|clear to me)|greek to me|mixed up"
            r"|dumb (?:it|that|this) down|meaning what|contradicts",
            r"explain (?:\w+ ){0,2}(?:again|more simply|like i am)|in plain english"
            r"|struggling to (?:understand|follow)|what am i (?:supposed|looking|missing)",
            r"^(?:wait|hang on|hold on|hm+|sorry)\s(?:so|which|what|why|how|who|did not|is not"
            r"|but)\b[^\n]*\??|^i thought [^\n]*\?|cannot see why",
        ),
        faint=r"unclear|i thought (?:you|we|it)|which is it",
        emoji=r":(?:confused|face_with_spiral_eyes):|[😕😵]",
    ),
    "playful": Cues(
        strong=(
            r"lol+|lmf?ao+|rofl|a?(?:ha){2,}h?|(?:he){2,}|^ha\b|jk|just kidding|hilarious"
            r"|laugh(?:ed|ing)"
            rf"|crack(?:s|ed) me up|{_IT_IS}(?:funny|silly|amusing)",
            r"(?:tell|give) (?:me|us) (?:a|an|your) (?:\w+ ){0,2}(?:joke|pun|riddle)|roast (?:me"
            r"|my)"
            r"|who would win|knock knock|robot overlord|beep boop|skynet|like a pirate|plot twist",
            r"bet you|asking for a friend|would you rather|if you were an?|do you (?:ever|dream)"
            r"|blink twice|i hereby|oh mighty|teehee|sudo make",
            r"world domination|(?:us|puny|mere) (?:humans|mortals)|sentient|pod bay"
            r"|favou?rite (?:ro)?bot|on a scale of|pay you in|pineapple on",
            r"(?:as|in|me) an? (?:haiku|limerick|rap|sonnet|sea shanty|song)|(?:worst|best|bad"
            r"|dad) (?:pun|joke)s?|rock paper|robot uprising",
        ),
        faint=r"brb|dare you|admit it|secretly",
        emoji=r":(?:joy|rofl|laughing|wink|smirk|zany_face|stuck_out_tongue\w*):|[😂🤣😜😝😏😉🤪]|[:;]-?[Pp]\b|;\)|\bxD\b",
    ),
    "celebrating": Cues(
        strong=(
            r"ya+y+|wo+ ?ho+|wo{2,}t?|hoo?ray|congrat\w+|yes{3,}|lets go{2,}|^(?:great|good"
            r"|big) news|huge win",
            r"(?:we|i|you|they) (?:finally |just )?(?:did it|made it|won|nailed|crushed|smashed)"
            r"|nailed (?:it|the)"
            r"|it (?:finally )?work(?:s|ed)$|^finally|best (?:day|thing|week|month|quarter)"
            r"|record (?:month|quarter|week)",
            r"(?:we|i) (?:finally |just )*(?:closed the \w* ?deal|landed (?:the|an?)|hit (?:our"
            r"|the|\d)|got (?:the (?:job|offer|deal)|promoted))",
            rf"(?:{_I_AM}|so+ |^)(?:happy(?! (?:to|for you to|with|\w+day)\b)|glad|proud|excited"
            r"|stoked|pumped|smile)"
            r"|thrilled|delighted|ecstatic|over the moon|proud of|made my day"
            r"|i (?:really )?enjoy\w*",
            rf"{_IT_IS}(?:wonderful|fun$)",
            r"^(?:boom|success|victory|bingo|(?:heck|hell) (?:yes|yeah))\b|high five|champagne"
            r"|pulled it off|flying colou?rs|what a (?:result|win|day)",
            r"(?:we|i) (?:just )?(?:shipped|launched|signed|passed|beat|raised)(?: it$|$"
            r"| the (?:target|exam|audit|goal|record))|^just got (?:promoted|engaged|the)",
            r"(?:is|are) finally|finally (?:\w+ed|green|live|done)|it is live$|went (?:so "
            r"|really )?(?:perfectly|great|brilliantly|well$)|loved (?:it|the)|got accepted",
            r"not be happier|(?:biggest|best) \w+ (?:i have |we have )?ever|huge (?:day|news"
            r"|milestone)|number one|first (?:paying )?(?:customer|sale)$|new record",
        ),
        faint=r"(?:we|i) (?:just )?(?:shipped|launched|signed|passed)|amazing|awesome|all green",
        emoji=r":(?:tada|partying_face|champagne|confetti_ball|raised_hands):|[🎉🥳🍾🎊🙌]",
    ),
}
