"""Sanitizing: her own paths, files, tools, services and ids, put in words a colleague would use.

Each rule matches only what is recognisably hers. The user's paths, ids and variables are content.
"""

import re

from lucy.pipeline.output.document import ATOM, CLOSERS, OPENERS
from lucy.pipeline.output.grammar import (
    AFTER_WORD,
    BEFORE_WORD,
    in_place_of,
    sentence_before,
    style_marks,
)
from lucy.pipeline.output.rules import Fix, Rule

_OWN_FILES = {
    "SKILL.md": "my playbook",
    "LEARNINGS.md": "my notebook",
    "MEMORY.md": "my notebook",
    "SOUL.md": "my brief",
    "SYSTEM_CORE.md": "my brief",
    "state.json": "my task log",
    "task.json": "my task log",
}
_APPS = {
    name.upper().replace(" ", ""): name
    for name in (
        *("Gmail", "Google Calendar", "Google Drive", "Google Sheets", "Google Docs", "Outlook"),
        *("Slack", "Zoom", "Notion", "Linear", "Jira", "Confluence", "Asana", "Trello", "ClickUp"),
        *("GitHub", "GitLab", "HubSpot", "Salesforce", "Stripe", "Zendesk", "Intercom", "Airtable"),
        *("Dropbox", "Figma", "Shopify", "Calendly", "Discord", "Sentry", "PagerDuty"),
    )
}
_VERBS = (
    "add|append|archive|call|check|create|delegate|delete|deploy|download|edit|exec|execute|fetch"
    "|find|generate|get|insert|list|load|lookup|manage|merge|move|patch|post|query|read|recall"
    "|remember|remove|reply|run|save|schedule|search|send|start|stop|store|update|upload|write"
)
# In capitals these are as often a setting's name: `GITHUB_SYNC`, `SLACK_SHARE_CHANNEL`.
_MORE_VERBS = (
    "approve|assign|book|cancel|close|comment|copy|describe|export|invite|open|publish|refund"
    "|rename|resolve|retrieve|set|share|submit|sync|transition|view"
)
_SETTING = "TOKEN|KEY|SECRET|URL|URI|ID|PATH|DIR|ENABLED|TIMEOUT|LIMIT|INTERVAL|MODE|SIZE|ERROR"
_TOOL = (
    rf"(?:(?P<app>{'|'.join(_APPS)}|GOOGLE_[A-Z]+)_(?:[A-Z]+_){{0,2}}(?:{_VERBS.upper()})"
    r"(?:_[A-Z]+){0,8}|COMPOSIO(?:_[A-Z]+){1,8}"
    rf"|lucy_(?:[a-z]+_){{0,4}}(?:{_VERBS}|custom)(?:_[a-z]+){{0,6}}"
    r"|(?P<server>[a-z][a-z0-9]{1,30}(?:[_-][a-z0-9]{1,30}){0,2})__(?:[a-z]{1,30}[_-]){0,2}"
    rf"(?:{_VERBS}|{_MORE_VERBS})(?:[_-][a-z0-9]+|[A-Z][a-z]*){{0,8}}+"
    r"|find_tools|delegate_to_[a-z_]{1,40}agent)"
)
_TOOL_PHRASE = (
    rf"(?<![A-Za-z])(?=(?:[Tt]he |[Mm]y )?[{OPENERS}]?[A-Za-z0-9-]{{1,90}}+_)"
    rf"(?:(?:[Tt]he|[Mm]y) )?[{OPENERS}]?{BEFORE_WORD}(?P<name>{_TOOL})(?:\(\))?{AFTER_WORD}"
    rf"[{CLOSERS}]?(?: (?:tool|action|function)\b(?! call))?"
)
_A_SETTING = re.compile(rf"_(?:{_SETTING})S?$")
# After these, "using X" is the sentence's verb and cannot be dropped.
_NEEDS_ITS_OBJECT = re.compile(
    r"(?i)(?:\b(?:am|is|are|was|were|be|been|by|not|and|or|without|after|before|when|while|still"
    r"|tr(?:y|ied)|ke(?:ep|pt)|(?:start|stop|avoid)\w*|go(?:es)?|went|now|also)|['’](?:m|re|t))$"
)
_NAMES_CODE = re.compile(
    r"(?i)\b(?:class|selector|field|column|table|model|filter|variable|renamed?|css)(?:e?s)? "
    r"(?:\S*__)|__\S+ (?:class|selector|field|column|table|model|filter|variable|to \S*__)"
)
_USES_A_TOOL = re.compile(
    r"(?i)\b(?:use[d]?|using|call(?:ed|ing)?|ran|run|tried|via|through|with) (?:the )?\S*__"
    r"|__\S+ (?:tool|action|call|failed|returned|timed out|came back)\b"
)
_RUNS_IT = re.compile(r"\b(?:ran|run|running|executed|invoked|triggered) $")
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Aa]ccording to)\b")
_SERVICES = {
    "composio": "integration service",
    "openrouter": "model provider",
    "openclaw": "gateway",
}
_SERVICE = f"(?P<service>(?i:{'|'.join(_SERVICES)}))"
_ID_VALUE = r"(?: ?[=:] ?| is | )(?=[\w-]{0,80}\d)[\w-]{8,80}"
_OWN_ID = r"workspace_id|tool_call_id|connected_account_id|entity_id|[Ii]nternal [Ii][Dd]"


def _file_name(match: re.Match[str]) -> str:
    """Cut one of her paths to the file's name, which is all that tells the reader something."""
    name = match["path"].rsplit("/", 1)[-1]
    if name in _OWN_FILES:
        return in_place_of(match, _OWN_FILES[name])
    is_folder = re.fullmatch(r"[a-z_-]*", name)
    return in_place_of(match, "my working folder") if is_folder else name


def _own_file(match: re.Match[str]) -> str | None:
    name, before = match["name"], sentence_before(match)
    if re.search(r"(?i)\b(?:your|their|an?|each|called|named) $", before):
        return None
    # Anybody's project can have a `state.json`, so it is hers only when she speaks of herself.
    if name.islower() and not _FIRST_PERSON.search(before + match[0]):
        return None
    return in_place_of(match, _OWN_FILES[name])


def _app(match: re.Match[str]) -> str | None:
    return _APPS.get((match["app"] or match["server"] or "").upper().replace("_", ""))


def _is_the_readers(match: re.Match[str]) -> bool:
    """Whether a tool-like name is really the reader's setting, column or CSS class (`a__list`)."""
    if _A_SETTING.search(match["name"]):
        return True
    if not match["server"] or _app(match):
        return False
    around = sentence_before(match) + match.string[match.start() : match.end() + 20]
    return bool(_NAMES_CODE.search(around)) or not _USES_A_TOOL.search(around)


def _tool_as_means(match: re.Match[str]) -> str | None:
    """Drop "using <tool>", which goes without saying, unless the tool's app is worth naming."""
    if _app(match) or _is_the_readers(match):
        return None
    return None if _NEEDS_ITS_OBJECT.search(sentence_before(match)) else style_marks(match[0])


def _tool(match: re.Match[str]) -> str | None:
    if _is_the_readers(match):
        return None
    if re.search(r"(?i)\b(?:set|export|variable|flag|constant|your) $", sentence_before(match)):
        return None
    is_modifier = re.match(
        r" (?:call|request|step|result|output)s?\b", match.string[match.end() :][:10]
    )
    if app := _app(match):
        words = f"the {app}" if is_modifier else app
        if _RUNS_IT.search(sentence_before(match)) and not is_modifier:
            words = f"{'an' if app[0] in 'AEIO' else 'a'} {app} action"
    else:
        words = "the" if is_modifier else "one of my tools"
    return style_marks(match[0]) + in_place_of(match, words)


def _service(match: re.Match[str]) -> str:
    return in_place_of(match, "my " + _SERVICES[match["service"].lower()])


def _service_as_means(match: re.Match[str]) -> str | None:
    """Reword "via <service>" if she uses it. Somebody weighing OpenRouter must see its name."""
    before = sentence_before(match)
    hers = _FIRST_PERSON.search(before) or match["service"].lower() != "openrouter"
    advises = re.search(r"(?i)\b(?:recommend|suggest|could |compar|I['’]d)", before)
    return _service(match) if hers and not advises else None


def _rule(name: str, cues: str, pattern: str, fix: str | Fix) -> Rule:
    return Rule(name, cues, pattern, fix, redacts=True)


RULES = (
    _rule(
        "own-code-path",
        "/var/|/opt/python",
        rf"{BEFORE_WORD}/(?:var/(?:task|runtime|lang)|opt/python)"
        r"(?:/[\w.-]*[\w-])*+(?::\d+)?/?(?!\w)",
        lambda match: in_place_of(match, "my own code"),
    ),
    _rule(
        "own-file-path",
        "/workspace|/home/|/mnt/data|/tmp/lucy",
        rf"(?:{BEFORE_WORD}|file://)(?P<path>/(?:workspaces?|home/(?:user|lucy|sandbox)|mnt/data"
        r"|tmp/lucy[\w-]*)(?![\w-]|\.\w)(?:/[\w.@+-]*[\w-])*+/?)",
        _file_name,
    ),
    _rule(
        "own-file",
        ".md|.json",
        rf"{BEFORE_WORD}(?:(?:[Tt]he|[Mm]y|[Oo]ur) )?(?:(?:skills|company|team)/(?:[\w-]+/)?)?"
        rf"(?P<name>{'|'.join(map(re.escape, _OWN_FILES))}){AFTER_WORD}(?: file\b)?",
        _own_file,
    ),
    _rule(
        "tool-as-means",
        "_",
        rf" (?<=[\w{CLOSERS}{ATOM}] )(?:(?:using|via|by (?:calling|using|running)) "
        rf"|\((?P<aside>via |using |)){_TOOL_PHRASE}(?(aside)\))(?! (?:and|or) \w+_)",
        _tool_as_means,
    ),
    _rule("tool-name", "_", _TOOL_PHRASE, _tool),
    _rule(
        "service-at-fault",
        "|".join(f"{name} " for name in _SERVICES),
        rf"{BEFORE_WORD}(?:(?:[Tt]he|[Mm]y) )?{_SERVICE}(?: API)?(?= (?:returned|timed out|failed"
        r"|rejected|refused|reported|says|rate.limited|gave|threw|connection|session|link"
        r"|(?:is|was|seems)(?: down| unavailable| unreachable| rate.limiting|n['’]t respond)))",
        _service,
    ),
    _rule(
        "service-as-means",
        "|".join(_SERVICES),
        r"(?=[CcOo])(?:(?<=\bvia )|(?<=\bthrough )|(?<=\busing )"
        r"|(?<=\bused )|(?<=\bfrom )|(?<=\breach )"
        r"|(?<=\brunning on )|(?<=\bin ))"
        rf"{_SERVICE}{AFTER_WORD}",
        _service_as_means,
    ),
    _rule(
        "own-id-aside",
        "_id|internal id",
        rf" ?[(\[](?:(?:{_OWN_ID}|session_id){_ID_VALUE}(?:[,;] )?){{1,4}}[)\]]"
        rf"|, (?:{_OWN_ID}){_ID_VALUE}(?=[.,;)]|$)|(?<=\()(?:{_OWN_ID}){_ID_VALUE}, "
        rf"|(?:^|(?<=[.!?]) )(?:The |My |Your )?(?:{_OWN_ID}){_ID_VALUE}(?:\.(?!\S)|$)",
        "",
    ),
    _rule(
        "own-id",
        "_id",
        rf"{BEFORE_WORD}(?:[Tt]he )?(?P<kind>workspace|connected_account|tool_call)_id{_ID_VALUE}",
        lambda match: in_place_of(match, "this " + match["kind"].split("_")[-1]),
    ),
)
