"""Mask credentials, wherever in a text they stand.

This runs on every message and tool result, so length or randomness alone is never enough: order
ids, UUIDs and hashes are random too. A credential gives itself away by a vendor's prefix, by its
place in a URL or a header, or by the label in front of it.
"""

import html
import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from urllib.parse import quote, quote_plus

MASK = "[redacted]"
SHORTEST_SECRET = 6  # Masking a value such as "1" or "true" would shred ordinary text.

# The prefixes that a vendor's keys start with, and what follows.
_VENDOR_KEYS = {
    "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxd- xoxe xapp-": r"[\w.%-]{9,}\w",  # Slack
    "sk- gsk_ xai- pplx- hf_": r"[\w-]{20,}",  # Model providers
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_ pol_ polar_": r"\w[\w+/=]{9,}",  # Payments
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt-": r"[\w-]{16,}",  # Code hosts
    "npm_ pypi- dckr_pat_": r"[\w-]{24,}",  # Registries
    "AKIA ASIA": r"[A-Z0-9]{16}\b",  # AWS
    "AIza ya29. GOCSPX-": r"[\w.-]{19,}[\w-]",  # Google
    "dop_v1_ hvs. shpat_ shpss_": r"[\w-]{24,}",  # DigitalOcean, Vault, Shopify
    "SG.": r"[\w-]{16,64}\.[\w-]{16,}",  # SendGrid
    "lin_api_ ntn_ secret_": r"[A-Za-z0-9]{32,}",  # Linear, Notion
    "ATATT pat-na1- pat-eu1- sntrys_ sntryu_": r"[\w+/=-]{30,}",  # Atlassian, HubSpot, Sentry
}
# A key may also follow an escaped line break or a percent-encoded character.
_NOT_MID_WORD = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

# What stands between a label and its value: `=`, `": "`, `:** `, ` for staging is `,
# ` you asked for: `.
_IS = (
    r"(?: (?:that )?(?:you|I|we|they)(?: [a-z]{1,12}){1,3}(?=:| is ))?"
    r"""(?: \([\w ]{1,20}\))?[\\"'`*]{0,3}(?:(?: (?:for|of|on|to)(?: [\w.@-]{1,40}){1,3}?)?"""
    r"""(?: (?:is|was)(?: now)?[: ]| (?:set|reset|changed) to |[ \t]{0,20}(?:=>|:=|[:=])| \|)| )"""
    r"(?:(?<=:)\s{1,3}```\w{0,10}\n|(?<=is:)\s{1,3})?"
    r"""[ \t\\"'`*]{0,20}"""
)
_NAMES_NO_CREDENTIAL = re.compile(
    r"(?:page|next|pagination|continuation|cursor|sync|idempotency|dedup\w{0,8}|cache|object|s3"
    r"|partition|sort|primary|foreign|public|publishable|issue|project|row|routing|host)[ _-]?$",
    re.IGNORECASE,
)
_NAMES_A_CREDENTIAL = re.compile(
    r"(?:api|access|secret|private|signing|encryption|licen[cs]e|master|account|auth|app|admin"
    r"|client|service|subscription)[ _-]?$|(?-i:[A-Z]_)$",
    re.IGNORECASE,
)
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}")
_STAND_IN = re.compile(r"[$<{%\[(/~]|&lt;|[*x•.…]+$|(?:your|my)?[_-]?pass(?:word)?$", re.IGNORECASE)
_EXPRESSION = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|\w+://")


def _looks_random(value: str) -> bool:
    """Tell a generated value from a name such as `prod/db-password-v2` or `YOUR_API_KEY`."""
    pieces = re.findall(r"[A-Za-z0-9]+", value)
    return any(len(piece) >= 8 and not _reads_as_words(piece) for piece in pieces)


def _reads_as_words(piece: str) -> bool:
    if piece.isupper() and len(piece) >= 16:
        return False
    if piece.islower() and len(piece) >= 20:
        return False
    words = [word for word in _WORD.findall(piece) if not word.isupper() or piece.isupper()]
    letters = sum(map(len, words))
    return len(piece) - letters <= 2 + len(piece) // 12 and letters >= 4 * len(words) > 0


def _is_random(match: re.Match[str]) -> bool:
    return _looks_random(match["secret"])


def _is_vendor_key(match: re.Match[str]) -> bool:
    """Whether a key follows the prefix, unlike in `sk-learn-migration-checklist`."""
    return _is_random(match) or bool(re.search(r"\d{8}|^A[KS]IA", match["secret"]))


def _is_filled_in(match: re.Match[str]) -> bool:
    return not _STAND_IN.match(match["secret"])


def _is_labelled_key(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 16) : match.start()]
    value = match["secret"]
    if _NAMES_NO_CREDENTIAL.search(before) or not _looks_random(value):
        return False
    if match["label"].lower() != "key" or _NAMES_A_CREDENTIAL.search(before):
        return True
    # A bare "key" is as often a record's, so the value has to look like no id or hash.
    return len(value) >= 24 and "/" not in value and value not in (value.lower(), value.upper())


def _is_password(match: re.Match[str]) -> bool:
    value = match["secret"]
    if _STAND_IN.match(value) or _EXPRESSION.match(value):
        return False
    if match["link"] == "=" and match["label"].isupper() and "_" not in value:
        return True
    if match["link"] == " ":
        return _looks_random(value) and not value.isdigit()
    is_ordinary = re.fullmatch(r"\d{4}-\d\d-\d\d.*|\d+[-+][a-z-]*|[a-z-]+!", value)
    return not is_ordinary and bool(re.search(r"[\d!@#$%^+]", value) or _looks_random(value))


@dataclass(frozen=True)
class _Shape:
    """One way a credential appears. The pattern's group `secret` is what gets masked."""

    cues: tuple[str, ...]  # Lower-case fragments; without one, the pattern is not worth running.
    pattern: str
    confirm: Callable[[re.Match[str]], bool] = bool

    def mask(self, match: re.Match[str]) -> str:
        if not self.confirm(match):
            return match[0]
        start, end = match.span("secret")
        return match.string[match.start() : start] + MASK + match.string[end : match.end()]


def _vendor(prefixes: list[str], rest: str) -> _Shape:
    pattern = f"{_NOT_MID_WORD}(?P<secret>(?:{'|'.join(map(re.escape, prefixes))}){rest})"
    # Each cue costs a scan of the text, so Slack's prefixes share one and repeats are dropped.
    cues = dict.fromkeys("xox" if p.startswith("xox") else p.lower() for p in prefixes)
    return _Shape(tuple(cues), pattern, _is_vendor_key)


_SHAPES = (
    _Shape(  # The body of a private key, even one that was cut short.
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr])*+"
        r"(?P<secret>(?:(?:[\s>]|\\[nr])*+"
        r"(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*|[A-Za-z0-9+/=]{16,}))++"
        r"(?:(?:[\s>]|\\[nr])*+[A-Za-z0-9+/=]++(?=(?:[\s>]|\\[nr])*+(?:-----END|=|\Z)))*+)",
    ),
    *(_vendor(prefixes.split(), rest) for prefixes, rest in _VENDOR_KEYS.items()),
    _Shape(("eyj",), _NOT_MID_WORD + r"(?P<secret>eyJ[\w-]{8,2000}+\.[\w-]{8,}+\.[\w-]*)"),
    _Shape(  # Webhooks, whose address is the credential.
        ("hooks", "api.telegram.org"),
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers|commands|actions)(?:/\w+){2,3}/"
        r"|discord(?:app)?\.com/api/webhooks/\d+/|api\.telegram\.org/bot\d+:)"
        r"(?P<secret>[\w-]{16,})",
    ),
    _Shape(
        ("@",),
        r"://[^\s:/@<>|]{0,100}:(?P<secret>[^\s/<>|`\"]{1,200})@(?=[\w\[])",
        _is_filled_in,
    ),
    _Shape(
        ("curl ",),
        r"""(?:\s-u|--user)[ =]["']?[\w.@-]{1,100}:(?P<secret>(?!\d+\s)[^\s"'`<>|]{4,})""",
        _is_filled_in,
    ),
    _Shape(
        ("bearer ", "authorization"),
        r"""(?i:bearer|authorization["']?:\s?["']?(?:basic|token|bot|bearer)?) ?"""
        r"(?P<secret>[\w+/~-][\w.+/~-]{10,}[\w+/~-]=*)",
        _is_random,
    ),
    _Shape(
        ("mysql",), r"mysql\w{0,5} [^\n]{0,200}?(?<= )-p(?P<secret>[^\s`<>]{6,})", _is_filled_in
    ),
    _Shape(("cookie:",), r"(?i:cookie: [\w.-]{1,40}=)(?P<secret>[\w%.+/=-]{16,})", _is_random),
    _Shape(
        ("sig=", "signature="),
        r"[?&;](?i:sig|(?:x-amz-|x-goog-)?signature)=(?P<secret>[\w%+/=-]{20,})",
    ),
    _Shape(
        ("key", "token", "secret", "credential"),
        rf"(?i:(?P<label>key|token|secret|credential)(?:_base|_?string| value)?{_IS})"
        r"(?P<secret>[\w+/-][\w.+/%~-]{14,}[\w+/-]=*)",
        _is_labelled_key,
    ),
    _Shape(
        ("pass", "pwd"),
        rf"(?i:(?P<label>pass(?:word|wd|phrase)|(?<=_)pass|pwd)(?P<link>{_IS}))"
        r"""(?P<secret>(?:[^\s"'`<>|&;,\\]|&(?:amp;)?+(?![a-z_]+[=;])){5,}[^\s"'`<>|&;,\\.)*?])""",
        _is_password,
    ),
)


def mask_configured(text: str, secrets: Collection[str]) -> str:
    """Mask these values alone, for text in which a guess could do harm, such as a tool's input."""
    for spelling in _spellings(secrets):
        # Going round the masks already there keeps a second pass from changing anything.
        text = MASK.join(piece.replace(spelling, MASK) for piece in text.split(MASK))
    return text


def mask(text: str, secrets: Collection[str] = ()) -> str:
    """Replace every well-known kind of credential, and each value in `secrets`, with `MASK`."""
    text = mask_configured(text, secrets)
    lowered = text.lower()
    for shape in _SHAPES:
        if any(map(lowered.__contains__, shape.cues)):
            text = re.sub(shape.pattern, shape.mask, text, flags=re.ASCII)
    return text


def _spellings(secrets: Collection[str]) -> list[str]:
    """List the ways the values can be written, longest first: one may contain another."""
    spellings: set[str] = set()
    for secret in map(str.strip, secrets):
        if len(secret) < SHORTEST_SECRET:
            continue
        raw = secret.encode(errors="replace")
        in_json = json.dumps(secret)[1:-1]
        in_urls = {quote(raw), quote(raw, safe=""), quote_plus(raw)}
        spellings |= in_urls | {re.sub("%..", lambda m: m[0].lower(), url) for url in in_urls}
        for form in (secret, in_json, in_json.replace("/", r"\/")):
            spellings |= {form, html.escape(form, quote=False)}
        spellings.add(json.dumps(secret, ensure_ascii=False)[1:-1])
    return sorted(spellings, key=lambda spelling: (-len(spelling), spelling))
