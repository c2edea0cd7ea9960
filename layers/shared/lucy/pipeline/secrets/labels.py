"""Whether a word such as "key" labels a credential. A spreadsheet has a key too."""

import re

from lucy.pipeline.secrets.values import could_be_a_password, is_stand_in, looks_random

KEY = "key|token|secret|credential"
PASSWORD = "pass(?:word|wd|phrase)?|pwd?"
LABEL_CUES = (*KEY.split("|"), "pass", "pw")

_GRANTS_ACCESS = (
    r"(?i)(?:api|access|secret|private|signing|encryption|licen[cs]e|master|account|auth|app|admin"
    r"|client|service|subscription|security|session|refresh|bearer|bot|personal|deploy|integration"
    r"|webhook|storage|role|prod|production|staging|live|aws|github|gitlab|slack|stripe|openai)$"
)
_NAMES_A_RECORD = (
    r"(?i)(?:page|next|pagination|continuation|cursor|sync|idempotency|dedup\w{0,8}|cache|object|s3"
    r"|partition|sort|primary|foreign|public|publishable|issue|project|row|routing|host|tracking"
    r"|sheet|file|folder|document|resource|share|request)$"
)
_NO_QUALIFIER = r"(?i)(?:the|a|your|my|our|his|her|their|its|this|that|new|old|and|with|use)$"
_OF_A_MEETING = r"(?i)(?:meeting|webinar|zoom|webex)$"
_OF_A_LOGIN = r"(?i)(?:db|database|user|admin|root|smtp|mail|ftp|redis|sql|pg|auth|proxy)$"
# "Ticket for the password: OPS-20417" gives a ticket.
_ABOUT_IT = r"(?i)\w (?:for|of|about|on|with|re) (?:(?:the|a|my|your|our) )?(?:\w+ )?$"


def labels_a_key(before: str, label: str, value: str) -> bool:
    """Whether `value` is a credential, as it follows `before` and one of the words in `KEY`."""
    qualifier, label = _qualifier(before), label.lower()
    is_wallet = re.fullmatch(r"0x[0-9A-Fa-f]{40}", value)
    is_a_name = value.lower().endswith(label) or "arn:" in _chunk(before)
    if is_wallet or is_a_name or not looks_random(value):
        return False
    if re.search(_NAMES_A_RECORD, qualifier):
        return False
    is_a_setting = re.search(r"[A-Z]_$", before)
    if label in ("secret", "credential") or is_a_setting or re.search(_GRANTS_ACCESS, qualifier):
        return True
    if _in_a_link(before):  # An invitation or a shared file is opened with its token.
        return bool(re.search(r"(?i)\bapis?\b|apis\.", _chunk(before)))
    is_unqualified = re.match(_NO_QUALIFIER, qualifier)
    if label == "token" and (is_unqualified or not qualifier):
        return True
    # What is left is as often a record's, so the value has to look like no id or hash.
    is_mixed = len(value) >= 24 and "/" not in value and value not in (value.lower(), value.upper())
    return is_mixed and (label == "token" or bool(is_unqualified))


def labels_a_password(before: str, label: str, link: str, value: str) -> bool:
    """The same for a word in `PASSWORD`, with `link` between it and the value."""
    qualifier, is_short = _qualifier(before), len(label) <= len("pass")
    if re.search(_OF_A_MEETING, qualifier) or (is_short and _in_a_link(before)):
        return False  # A meeting's passcode is meant to be shared.
    if is_short and not re.search(_OF_A_LOGIN, qualifier):
        if re.search(r"[a-z]$", before) and label.islower():
            return False  # "bypass"
        if label.lower() == "pass" and (before[-1:].isalpha() or not _is_strong(link, value)):
            return False  # "first_pass=1200"
    if link == "=" and label.isupper() and re.fullmatch(r"[A-Za-z]+", value):
        return not is_stand_in(value)  # In a file of settings, even a plain word is one.
    if link == " " or (
        re.search(_ABOUT_IT, before[-40:]) and re.fullmatch(r"[A-Z]*[-#]\d+", value)
    ):
        return could_be_a_password(value) and looks_random(value)
    return could_be_a_password(value)


def _is_strong(link: str, value: str) -> bool:
    return bool(re.search("[:=]", link) and re.match("[A-Za-z]", value) and value != value.lower())


def _qualifier(before: str) -> str:
    """The word in front of a label, be it `api_key`, `apiKey` or "API key"."""
    word = re.search(r"(\w*?)[ _-]?$", before[-24:])
    return word[1] if word and not word[1].isdigit() else ""


def _chunk(before: str) -> str:
    """What stands between the last blank and the label."""
    return re.split(r"""[\s"'<>]""", before)[-1]


def _in_a_link(before: str) -> bool:
    return bool(re.search(r"https?://.*[?&#;][\w-]*$", _chunk(before)))
