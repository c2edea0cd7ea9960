"""The ways of calling her task off. The task is always "it" here."""

from lucy.pipeline.phrasebook import Phrasebook

_ASKING = "(?:can|could|would|will) (?:you|we)(?: please| just)?|would you mind"
_STOP = (
    r"(?:(?<=please )to )?(?:sto+p+(?:ping)?|cancel(?:ling)?|abort|halt|quit|cease(?: and desist)?"
    r"|discontinue|terminate|disregard)"
    r"(?: it| th(?:at|is) one| all| everything(?: you are doing)?| mission| (?:all )?work"
    r"| the process$| (?:wast|spend)ing time| (?:work|do|runn|search|look|process|generat"
    r"|try)ing(?: it)?)?|stop (?:it )?(?:right )?t?here"
    r"|(?:kill|drop|scrap|scratch|strike|abandon|end|bin|ditch|nix|axe|belay|shelve|park|discard"
    r"|ignore|leave|(?:i )?withdraw|retract|chuck|junk|scrub|terminate|sigkill"
    r"|forget(?: about)?) it|(?:call|cut|knock|sack|shut) it (?:off|out|down)|leave it there$"
    r"|(?:forget(?: about)?|scrap|drop|kill|abandon|bin|ditch|scratch|axe) this one|leave it be"
    r"|call off it|call it quits|abandon ship"
    r"|pack it in|put (?:a stop|an end) to it|let it go|pull the plug|stand down|give up"
    r"|down tools|(?:pens|pencils|tools) down|give it a (?:miss|rest)|knock it on the head"
    r"|ctrl[-+ ]?c"
    r"|hit the brakes|consider it cancel+ed|(?:id|i would) rather you stopped|(?:^|(?<=yeah )"
    r"|(?<=nah ))can it(?=$| mate)"
)
# Without "any more" or the like, this may be about one part of the work.
_UNWANTED = (
    r"(?:i |we )?(?:do not|wont|will not) (?:need|be needing|require|want) it"
    r"|(?:(?:(?:it )?is )?not|it isnt) (?:needed|required|necessary|relevant)|no need for it"
)
_NO_NEED = (
    r"(?:do not|no need to|lets not|you neednt|you do not (?:need|have) to) (?:bother"
    r"|worry about it|do it(?! now)|continue|finish(?: it)?|proceed|go ahead|keep going|carry on"
    r"|(?:work on|run|complete|pursue|look into) it|(?:waste|spend) (?:any )?(?:more |your )?time"
    rf"|go(?= any further))(?: (?:any )?further)?|(?:{_UNWANTED}) (?:any ?more|any longer|after all"
    r"|now)|^not (?:needed|required)$|(?:i |we |it is )?no longer (?:(?:need|require|want) it"
    r"|needed|required|necessary|relevant)|no point (?:in )?(?:you )?(?:continuing|(?:go"
    r"|carry)ing on|finishing)|no point now|you are off the hook|no need(?! for)"
    r"|^(?:please )?ignore$|(?:it is |^(?:ok )?)enough(?= already|$)"
)

# A statement that the work is no longer wanted, in words of its own. It opens with its subject,
# so it is no order, and has no word that could bring one in.
_ANY = r"(?: (?!(?:and|but|so|then|if|when|unless|instead|only|you|please|should|needs?|to)\b)\w+)"
_MOOT = (
    rf"(?:^|(?<=out )|(?<=sorry )|(?<=mind )|(?<=so ))(?:(?:i|we|weve|were|it|he|she|they|the|my"
    rf"|our|someone){_ANY}{{0,4}}"
    r"|\w+(?= (?:already|has|had|just|pulled|got|beat)\b)(?<!you)(?: has| had| just| got)?)"
    r" (?:already (?!\w+ing)\w+|cancel+ed|called off|postponed|scrapped|binned|pulled(?: out)?"
    r"|moot|dead"
    r"|fell through|(?:another|a different) (?:way|direction|route)|not worth|beat you to|not using"
    rf"|taking (?:forever|ages|too long)){_ANY}{{0,3}}(?=$| so\b)"
    r"|not worth (?:it|the \w+$)|(?:got|found) it (?:from|in|on) (?:the )?\w+$"
)

STOP = Phrasebook(
    phrases=(
        # "Can you cancel?" asks for it, but "cancel?" only wonders.
        rf"(?:{_ASKING}) (?:{_STOP})|(?:{_STOP}|{_NO_NEED})(?![^?]*\?)",
        r"never mind(?: it)?|nm|forget i (?:asked|said anything)|(?:i )?take it back|ignore me",
    ),
    asides=(
        r"(?:i think )?(?:you|we) (?:can|may|should)|(?:i )?request you to|do(?= stop)|lets|theres"
        r"|there is|no thanks|feel free to|go ahead and|(?:i need|i want|id like)(?: you)? to",
        r"wait|hold (?:on|up|it)|hang on|w?h?oops|whoa|ugh|yeah|nah|you know what|i said|time to",
        r"thanks(?: for trying)?|thank you|cheers|ta|apologies"
        r"|sorry (?:about|for) (?:it|the \w+$|wasting your time)",
        r"(?:on|with|about) (?:it|this one)|any ?more|any longer|after all|already|for me"
        r"|(?:right |for )?now|(?:right|straight) away|at once",
        r"immediately|asap|but|na$|then|anyway|though|and|mate|yaar|altogether|completely"
        r"|turns out|skip it|hold off",
        r"on second thoughts?|enough|thatll do|(?:it is |we are |were )?(?:fine|ok|(?:all )?good)"
        r"|(?:it )?turns out|looks like|i have seen enough|no worries",
        # "No, cancel" calls it off; "no cancel" may mean the opposite.
        r"no+(?=$| no| wait| stop)|nope",
        # Reasons that ask for nothing in the task's place.
        _UNWANTED,
        _MOOT,
        r"my (?:bad|mistake)|(?:^|(?<=oops )|(?<=stop ))wrong \w+$|(?:i |i have )?changed my mind"
        r"|false alarm|^duplicate(?: request)?$",
        r"change of plans?|(?:plans|priorities) (?:have )?changed"
        r"|we(?:ve| have)? changed (?:our )?(?:plans|minds?)",
        r"(?:i )?(?:(?:sent|asked)(?: it)? by (?:mistake|accident)|made a mistake"
        r"|(?:did|make) (?:a )?mistake|asked (?:the wrong \w+$|too (?:early|soon))"
        r"|didnt mean to (?:send|ask)(?: it)?)",
        r"(?:(?:^(?!you )\w+|i|we|someone else) )?(?:have |has )?(?:already |just )?(?:found|got"
        r"|did|done|fixed|sorted|solved|sent|handled|figured|worked) (?:it|the answer"
        r"|what i need(?:ed)?)(?: out)?(?: myself| already| elsewhere)?(?: thanks)?$",
        r"(?:it is )?(?:(?:already |all )?(?:sorted|handled|resolved)|already done)",
        r"(?:ill|i will|i can|we will) (?:just )?(?:do|handle|sort|take)(?: it"
        r"|(?= manually))(?: myself| manually| by hand"
        r"| from here| later)?|(?:ill|i will) (?:ask|try) (?:again )?later",
    ),
)
