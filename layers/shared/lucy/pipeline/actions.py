"""A tool's name in plain words, and those words in the form that a sentence needs.

A wording is an order: "create a ticket". The templates of progress, cards and receipts take it as
`{do}`, `{doing}` or `{did}`, with a capital for one at the start of a line.

A name is read only if every word up to its verb is known. An unknown word there could be the real
verb, as in `undo_delete`, so a word that the lists lack makes a wording plainer and never false.
"""

import re
from collections.abc import Callable, Iterable
from itertools import groupby, pairwise, takewhile

from lucy.pipeline.mrkdwn import inert
from lucy.text import english
from lucy.text.english import word_set

_VERBS = word_set(
    """accept activate add analyse analyze append apply approve archive assign attach ban browse
    buy calculate cancel change check clear clone close compare complete compute configure confirm
    connect convert copy count crawl create deactivate decline delete deploy describe destroy detect
    disable disconnect download drop duplicate edit enable erase evaluate execute export extract
    fetch find follow forget forward generate get grant import insert inspect install invite invoke
    join kick kill leave list load lock look make manage mark merge modify move mute navigate notify
    open overwrite parse patch pause pay pin publish purge push put read reboot recall refresh
    register reject remember remind remove rename render reopen replace reply rerun reschedule
    resend reset resolve restart restore resume retrieve retry revert revoke roll rotate run save
    scan scrape search select sell send set share show shut sign start stop submit subscribe
    summarise summarize suspend sync take terminate toggle transcribe translate trigger truncate
    unarchive unassign uninstall unlock unpin unsubscribe update upload upsert validate verify view
    wait watch wipe withdraw write aggregate ask block calibrate classify collect debug diagnose
    escalate estimate filter format identify investigate launch migrate monitor predict prepare
    preview promote provision purchase rank rebuild recommend research transform unblock"""
)
_NEVER_NOUNS = word_set("add cancel create delete fetch get remove send")
# These count as the verb only before a known thing: `post_message`, but not `order_status`.
_VERBS_OR_NOUNS = word_set(
    """book build call charge click comment commit draft echo email file flag fork label link log
    message order page ping post query record refund release report request review scale schedule
    star store tag test track transfer"""
)
_THINGS = word_set(
    """account bug calendar card channel charge comment contact customer database document event
    file folder funds invoice issue job list meeting mergerequest message note page payment project
    pullrequest repo repository task ticket user web workflow"""
)
_SPELLINGS = {
    name.replace(" ", "").lower(): name
    for name in (
        *("GitHub", "GitLab", "Gmail", "HubSpot", "LinkedIn", "YouTube", "PagerDuty", "OneDrive"),
        *("PayPal", "QuickBooks", "Slack", "Jira", "Linear", "Notion", "Stripe", "Salesforce"),
        *("Asana", "Zendesk", "Confluence", "Datadog", "Sentry", "Figma", "Trello", "Airtable"),
        *("Dropbox", "Outlook", "Shopify", "Twilio", "Composio", "Google"),
        *("Google Calendar", "Google Drive", "Google Sheets", "Google Docs"),
    )
}
_ACRONYMS = word_set("api aws crm csv dm dns ec2 html id ip json pdf pr s3 sms sql url")
_COMPOUNDS = {
    "mergerequest": "merge request",
    "pullrequest": "pull request",
    "checkrun": "check run",
}
_PHRASAL = {
    "lookup": "look up",
    "setup": "set up",
    "rollback": "roll back",
    "shutdown": "shut down",
}
_PREPOSITIONS = word_set("about as at back by down for from in into of on out to up with")
_DETERMINED = word_set("a all an any each every many me multiple my the")
_THE_ONLY = word_set("active balance current last latest next time weather web")
_IN_BULK = frozenset(("batch", "bulk", "multi"))
_LONGEST_NAME = 128
UNREAD = "run “"
"""How the wording of a name that cannot be read begins."""


def words_of(name: str) -> list[str]:
    """Split `create_ticket`, `fetchIssues` or `GMAIL_SEND_EMAIL` into lower-case words."""
    words = re.findall(r"[A-Z]{2,}s(?![a-z])|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+", name)
    return [word.lower() for word in words]


def phrase(name: str) -> str | None:
    """The wording for a tool's name, or None if the rules cannot read it."""
    server, _, own = name[:_LONGEST_NAME].rpartition("__")
    words = _joined(word for word in words_of(own) if not re.fullmatch(r"v\d+", word))
    host = _joined(words_of(server))
    known = {*_SPELLINGS, *host} - _VERBS - _VERBS_OR_NOUNS - _THINGS
    apps = list(takewhile(known.__contains__, words))
    words = words[len(apps) :]
    if is_bulk := len(words) > 1 and words[0] in _IN_BULK and words[1] in _VERBS:
        words = words[1:]
    if words[1:2] in (["a"], ["an"]) and words[0].removesuffix("s") in _VERBS:  # `SENDS_A_MESSAGE`
        words[0] = words[0].removesuffix("s")
    at = _verb_at(words)
    if at is None:
        return None
    verb, after = _PHRASAL.get(words[at], words[at]), words[at + 1 :]
    while after[:1] in (["and"], ["or"]) and len(after) > 1:
        verb, after = f"{verb} {after[0]} {after[1]}", after[2:]
    things = _objects(after or words[:at], is_many=is_bulk or verb in ("list", "search", "count"))
    named = [word for word in apps if word in _SPELLINGS] or host
    app = " ".join(_spelled(word, is_name=True) for word in named)
    how, where = "in bulk" if is_bulk else "", f"in {app}" if app else ""
    return " ".join(filter(None, (verb, things, how, where)))


def literally(name: str) -> str:
    """The wording for a name that cannot be read: it quotes the name, and claims nothing."""
    server, _, own = name[:_LONGEST_NAME].rpartition("__")
    where = f" in {server[:1].upper()}{server[1:]}" if server else ""
    return f"{UNREAD}{own}”{where}"


def keeps_the_verbs(wording: str, original: str) -> bool:
    """Whether a wording may stand on an approval card: "tidy up" must not pass for a delete."""
    if original.startswith(UNREAD):  # Nobody knows what the verb is, so the name must show.
        return wording == original
    return {original.split()[0], *_VERBS.intersection(original.split())} <= set(words_of(wording))


def is_a_wording(text: str) -> bool:
    """Whether text from an admin or a model has the shape that the templates need."""
    return bool(re.fullmatch(r"[a-z]+(?: [\w'’.&/-]+){0,9}", text)) and len(text) <= 80


def render(template: str, wording: str, count: int = 1, **more: str) -> str:
    """Fill a template, giving mrkdwn. A count above one makes the object plural."""
    wording = inert(_counted(wording, count))
    forms = {
        "do": wording,
        "doing": _inflected(wording, english.present_participle),
        "did": _inflected(wording, english.past),
    }
    capitals = {name.title(): form[:1].upper() + form[1:] for name, form in forms.items()}
    return template.format(**forms, **capitals, **more)


def _joined(words: Iterable[str]) -> list[str]:
    """Put back together what is one word to a reader: GitHub, a merge request."""
    joined: list[str] = []
    for word in words:
        pair = "".join(joined[-1:]) + word
        if joined and (pair in _SPELLINGS or pair.removesuffix("s") in _COMPOUNDS):
            joined[-1] = pair
        else:
            joined.append(word)
    return joined


def _verb_at(words: list[str]) -> int | None:
    """Whether the verb is the first word or the last. None if it could be both, or neither."""
    verbs = [
        at
        for at, (before, word) in enumerate(pairwise(["", *words]))
        if (word in _VERBS or word in _PHRASAL) and before not in ("and", "or")
    ]
    last = len(words) - 1
    if not verbs:
        has_an_object = last > 0 and (words[1] in _THINGS or words[1] in _DETERMINED)
        return 0 if has_an_object and words[0] in _VERBS_OR_NOUNS else None
    if verbs[0] == 0:  # `monitor_delete` and `confirm_delete` have one shape and two meanings.
        return None if last in verbs[1:] and words[0] not in _NEVER_NOUNS else 0
    return last if last in verbs and _THINGS.issuperset(words[:-1]) else None


def _objects(words: list[str], *, is_many: bool) -> str:
    parts: list[str] = []
    for is_link, group in groupby(
        words, lambda word: word in _PREPOSITIONS or word in ("and", "or")
    ):
        nouns = [_spelled(word) for word in group]
        if not is_link and parts[-1:] not in (["by"], ["as"]):
            nouns = _noun_phrase(nouns, is_many=is_many and len(parts) < 2)
        parts.append(" ".join(nouns))
    return " ".join(parts)


def _noun_phrase(words: list[str], *, is_many: bool) -> list[str]:
    if words[0] in _DETERMINED or words[-1] in _SPELLINGS.values():
        return words
    if words[0] in _THE_ONLY and (len(words) == 1 or words[0] not in ("time", "web", "balance")):
        return ["the", *words]
    if is_many or english.takes_no_article(words[-1]):
        return [*words[:-1], english.plural(words[-1])]
    return [english.article(words[0]), *words]


def _spelled(word: str, *, is_name: bool = False) -> str:
    is_plural = word.endswith("s") and word not in _ACRONYMS
    stem, ending = (word[:-1], "s") if is_plural else (word, "")
    if stem in _ACRONYMS:
        return stem.upper() + ending
    if stem in _COMPOUNDS:
        return _COMPOUNDS[stem] + ending
    return _SPELLINGS.get(word) or (word.title() if is_name else word)


def _counted(wording: str, count: int) -> str:
    if count == 1:
        return wording
    thing = (
        r"^(\w+(?: (?:and|or) \w+)?(?: up| back| down| to| on)?) an? (.*?)(\w+)(?= (?:"
        + "|".join(_PREPOSITIONS)
        + r")\b|$)"
    )
    many, found = re.subn(thing, lambda m: f"{m[1]} {count} {m[2]}{english.plural(m[3])}", wording)
    return many if found else f"{wording} {count} times"


def _inflected(wording: str, form: Callable[[str], str]) -> str:
    """The wording with each leading verb put in `form`, such as both in "find and replace"."""
    verbs = re.match(r"[a-z]+(?: (?:and|or) [a-z]+)*", wording)
    if verbs is None:
        return wording
    words = [word if word in ("and", "or") else form(word) for word in verbs[0].split()]
    return " ".join(words) + wording[verbs.end() :]
