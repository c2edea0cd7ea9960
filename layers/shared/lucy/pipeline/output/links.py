"""Decide what becomes of a link: Slack's markup, or plain words where a link would mislead."""

import re
from urllib.parse import quote

from lucy.pipeline.mrkdwn import escape
from lucy.pipeline.output.document import ATOM, Prose

_OPENS_SOMEWHERE = re.compile(
    r"(?i)(?!file:|javascript:|sandbox:)\w[\w+.-]*://\S|mailto:|tel:|sms:"
)
_LEADS_NOWHERE = re.compile(r"(?i)$|[!@#]|(?:javascript|vbscript|data|sandbox):|\w+:/*$")
_CUT_SHORT = re.compile(r"(?:\.\.\.|…)/?$")
_BREAKS_MARKUP = re.compile(r"[|\s<>`]")
# Without a scheme only the common endings count, or `report.pdf` and `Node.js` would be sites.
_ADDRESS_IN_LABEL = re.compile(
    r"(?i)(?<![\w.@-])(?:\w+://|www\.|(?=[\w.@-]+\."
    r"(?:com|org|net|gov|edu|io|co|ai|app|dev|me|us|uk|de|fr|eu|info|biz|example)\b))[^\s()]+"
)


def link(target: str, label: str) -> Prose:
    """Return the prose that stands for `[label](target)`."""
    label = " ".join(label.split())
    if target.startswith("www."):
        target = "https://" + target
    if _LEADS_NOWHERE.match(target) or _CUT_SHORT.search(target):
        return Prose(label)
    if not _OPENS_SOMEWHERE.match(target):
        # Slack cannot open a path, but the reader may need it.
        return Prose(target if label in target else f"{label} ({target})")
    address = escape(_BREAKS_MARKUP.sub(lambda match: quote(match[0]), target))
    if label in ("", target):
        return Prose(ATOM, (f"<{address}>",))
    if _poses_as_another(label, target):
        return Prose(ATOM, (f"{escape(label)} (<{address}>)",))
    return Prose(ATOM, (f"<{address}|{escape(label)}>",))


def _poses_as_another(label: str, target: str) -> bool:
    host, path = _host_and_path(target)
    for shown in _ADDRESS_IN_LABEL.findall(label.replace("\u200b", "")):
        shown_host, shown_path = _host_and_path(re.split(r"\.\.\.|…", shown)[0].rstrip(".,:;!?/"))
        if not f".{host}".endswith(f".{shown_host}") or not path.startswith(shown_path):
            return True
    return False


def _host_and_path(address: str) -> tuple[str, str]:
    rest = re.sub(r"^(?:\w+://|mailto:)?(?:www\.)?", "", address.lower())
    host = re.split(r"[/\\?#]", rest, maxsplit=1)[0]
    return host, rest[len(host) :]
