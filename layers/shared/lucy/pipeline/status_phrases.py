"""The ways of asking how her task stands. The task is always "it" here."""

from lucy.pipeline.phrasebook import Phrasebook

# The small words of a question, in any order, since many write "when it will be ready".
_GAP = (
    r"(?: (?:you|it|this one|we|things|everything|is|are|do|has|have|will|would"
    r"|should(?= it be (?:done|ready))|be|been"
    r"|youll|itll|think|reckon|still|all|almost|nearly|about|even|actually|any ?where|more"
    r"|(?:going|able|managed|close|near|likely|on track|expect(?:ed)?) to)){0,6}"
)
_DONE = (
    r"(?:done|finish(?:ed|ing)?|ready|completed?|through|over(?! t)"
    r"|wrapp(?:ed|ing) (?:it )?up)(?: it| running)?"
)
_AT_WORK = (
    r"(?:(?:work|go|runn|process|think|look|search|digg|crunch|chugg|plugg|grind|churn|cook|happen"
    r"|mov|com)ing(?: away| along| into it| it| (?:the |those )?numbers)?|(?:at|on) (?:it"
    r"|this one)|busy"
    r"|in (?:progress|process|the (?:queue|works))|queued|on track|under ?way|pending|ongoing"
    r"|being (?:worked on|processed))"
)
_STATE = (
    rf"(?:{_DONE}|{_AT_WORK}|(?:g[eo]t )?stuck(?: somewhere| on something)?|fr(?:eeze|ozen)|h[au]ng"
    r"|stall(?:ed)?|crash(?:ed)?|die[d]?|dead|time[d]? out|fall(?:en)? (?:over|asleep)|started"
    r"|half ?way(?: there| through| done)?|near(?:ing)? (?:the end|completion)"
    r"|(?:getting )?(?:any )?closer?(?: to (?:done|finishing))?|(?:get|getting|got"
    r"|gotten) anywhere|(?:nearly|almost|getting|still) t?here"
    r"|still (?:alive|with (?:me|us))|ma[kd](?:e|ing) (?:any |some )?(?:progress|headway)"
    r"|forg[eo]t(?:ten)? (?:about )?(?:me|it)|asleep|(?:had|get) a chance to (?:look at|finish) it)"
)
_NEWS = (
    r"(?:(?:quick|rough|current|latest|little|brief) )?(?:updat(?:es?|ion)|progress|status|eta"
    r"|sitrep)(?: update| check| report| to (?:report|share))?"
)

STATUS = Phrasebook(
    phrases=(
        # Is there news?
        r"(?:(?:is there|has there been|(?:have you |you )?(?:got|had|found)|find"
        rf"|do (?:you|we) have) )?(?:any (?:{_NEWS}|news|luck|joy|word|headway|movement"
        r"|signs? of (?:life|it|progress)|results?\?|estimate\?)"
        r"|(?:anything|any results?)(?: for me| come \w+)?(?= yet| so far)|(?<=[dt] )anything\??$"
        r"|anything to (?:show|report|share))|(?:has )?anything come back|anything (?:yet|so far)",
        rf"(?:what is|(?<=know )|(?<=tell me )) ?(?:the|your) (?:{_NEWS}|latest|hold[- ]?up|delay"
        r"|state of (?:play|things)|time(?:line| ?frame| estimate)|situation|story"
        r"|verdict)(?: looking like)?|what is (?:status|progress|eta)",
        r"(?:(?:can|could|may) i (?:get|have|know)|give(?: me| us)?|share|provide|intimate"
        r"|(?:advise|update)"
        r"(?: me)? on|do (?:you|we) have|is there|(?:have you )?got|(?:i )?need|(?:id|i would) like"
        rf"|(?:waiting|looking) for|awaiting) (?:an? |the (?!update)|your )?{_NEWS}",
        # A bare "update" or "done" may be an order or a report.
        rf"(?!updates?\b(?!(?: please)?\?| on)){_NEWS}|update me"
        r"|(?:news|luck|(?:\w+ on )?time (?:left|remaining)|estimated time(?: \w+ completion)?)\?"
        r"|why (?:is it |are you )?so slow",
        # Is it done, or under way?
        rf"(?:is|are|has|have|did|were|if) (?:you|it|we|things|everything|anything){_GAP} {_STATE}"
        r"|are we there",
        rf"(?:will|would) (?:you|it) be {_DONE}|how soon (?:can|will) (?:you|it){_GAP} {_DONE}",
        rf"(?:(?:you|it|all|almost|nearly|anything){_GAP} )?{_STATE}"
        r"(?=(?: with it)? (?:yet|already)\b|(?: (?:(?:on|with) it|still|now|lucy|ok|well"
        r"|to plan))*\?)",
        rf"(?:you (?:still |almost |nearly )?|still )(?:{_AT_WORK})|you (?:nearly |almost )?done"
        rf"|you stuck|it is {_DONE}(?= or not)|(?:you )?still (?:build|mak|writ|do)ing it\?"
        rf"|are you t?here still",
        # How far has it come?
        rf"how{_GAP} (?:going|doing|coming|looking|progressing|tracking|travell?ing|getting (?:on"
        rf"|along)|shaping up)(?: along)?(?: on time)?|how is she going"
        r"|how (?:is (?:the |your )?(?:progress|advance)|goes it|is it(?= so far))",
        r"how is (?:the|my|it) (?:report|summary|draft|deck|doc|list|export) (?:coming(?: along)?"
        r"|going)",
        rf"how (?:far(?: along| in| off| through| away|(?! is it\??$))|close){_GAP}"
        rf"(?: did you get| got(?:ten)?| come| reached| (?:to |from )?(?:being )?{_DONE})?",
        rf"where(?:abouts)?(?:{_GAP} (?:at|up to|stands?|got to)| did you get to| are (?:we|things)"
        rf"| (?:we|you) are$| were at|{_GAP}(?= (?:on|with) (?:it|th)))"
        rf"|(?:what|which) (?:stage|step|part|bit){_GAP} (?:at|on|up to)",
        rf"what{_GAP} (?:working on|doing|up to|on(?= now| right)|found|(?:got|done)(?= so far)"
        r"|left(?: to do)?|happening|going on|busy with)"
        rf"|(?:what|why){_GAP} taking (?:so long|forever|ages)",
        # How long will it be?
        r"how (?:long(?: more)?|much (?:longer|more(?: time)?|time(?! do we))"
        rf"|many (?:more )?(?:minutes|time))(?:{_GAP} (?:takes?(?: more)?|be|needs?(?: more)?|left"
        rf"|remaining|to go|reckon|think)| (?:until|till|before){_GAP} {_DONE}"
        r"| (?:do|should) i (?:have to |need to )?wait)?",
        rf"(?:how (?:much|many)(?: \w+s(?= (?:do|have) you| to go| left))?"
        rf"|what percent(?:age)?){_GAP}"
        r" (?:left(?: to (?:do|go|process))?|remaining|pending|to go|done|completed?"
        r"|(?:got(?:ten)?|been|gone|get) through)(?: are you)?|much (?:more|left)(?: to (?:go"
        r"|do))?\?",
        rf"(?:will|is|are|it(?=.*\?)){_GAP} (?:take|taking|be) (?:long(?: time)?|much longer"
        r"|a while)|much longer\?",
        r"(?:by )?when(?=.* (?:will|would|should|youll|itll|going|think|reckon|expect) | is it)"
        rf"{_GAP} (?:{_DONE}|have it)",
        r"when (?:will|can) i (?:get|have) it|(?:(?:by )?when (?:can|should|do)"
        r"|can(?=.* soon)) (?:i|we) expect (?:it|(?:the )?results?|something)(?: to be \w+)?"
        r"|(?:should|can) i expect it (?:soon|today|in \w+ or \w+)|(?<=idea )when\?",
        # A nudge.
        r"(?:(?:wanted to )?check(?:ing)?(?: in)?(?<!^check)|following up|circling back|nudge)"
        r"(?= on (?:it|th))|checking (?:in|back)|^bump$|still waiting|should i keep waiting",
    ),
    asides=(
        r"(?:on|with|of|for|about|regarding|re) (?:it|th(?:at|is) one)"
        r"|on (?:the |your )?(?:status|progress)|(?:from|on|at) your (?:side|end)",
        r"yet|so far|already|still|(?:right |till |until |as of |by )?now|by$|(?:over )?t?here"
        r"|at (?:all|the moment)|soon",
        # Small words that can carry no request.
        r"you|on$|like|something|exactly|really|then|by any chance|me again"
        r"|(?:an? )?(?:quick|rough)",
        r"give me an? (?:\w+ )?(?:sense|idea|rundown|update) (?:of|on)",
        # Why they ask.
        r"(?:i (?:have|am) )?(?:(?:got|about) )?(?:to )?(?:head(?:ing)? |go(?:ing)? )?(?:into "
        r"|in )?a (?:meeting|call)(?: soon| (?:in|at) (?:a bit|\w+(?: min\w*)?))?"
        r"|^(?:the |my )?\w+ (?:is |keeps )?(?:asking|chasing)(?: me)?(?=$| and| so)",
        r"(?:i am |(?:i )?was )?(?:just )?(?:curious|wondering|checking)(?: whether| if)?"
        r"|(?:i )?(?:just |only )?(?:keen|want(?:ed)?|would like|id (?:like|love)) to"
        r"(?: know| see| ask| hear| check)?|(?:can|may) i(?: ask)?|(?:would you )?mind telling me"
        r"|hate to (?:ask|nag|be that \w+)|at least|nudge|excuse me|talk to me"
        r"|give me a (?:percentage|ballpark)|reminder|any chance",
        r"(?:do not|not asking you to|no need to) stop|not (?:cancelling|stopping you)",
        r"(?:(?:got|do you have) )?(?:any|an|a rough) idea|do you (?:know|think)"
        r"|(?:can|could|would) you|request you to|tell me",
        r"let me know(?= how| where| what| the)|quick (?:one|question)|roughly|approx\w*|gentle",
        r"(?:no|not(?: trying)?(?: to)?) (?:rush|pressur|hurry|nag)\w*|or (?:anything|something)"
        r"|sorry to (?:bother|bug|nag|chase|pester|be a pain|keep asking)"
        r"|for (?:me|us|you)|or(?: not| nah| what| stuck| is it just slow)?|sir|boss|bro|but|and"
        r"|mate|dear|maam|oi|yaar",
        r"thanks|thank you|cheers|(?:good )?(?:morning|afternoon)"
        r"|(?:is )?(?:everything|all) (?:ok|alright|good)|to plan",
        r"(?:are )?you (?:there|around)|(?:it is )?taking (?:a while|ages|forever"
        r"|(?:so |too )?long)",
        r"(?:it (?:is|has) )?been (?:a (?:while|bit)|ages|(?:\w+ ?|half an )(?:min|hour)\w*)"
        r"|you have (?:gone|been) quiet"
        r"|(?:i )?havent heard(?: back| anything| from you)*(?: in a (?:while|bit))?",
    ),
)
