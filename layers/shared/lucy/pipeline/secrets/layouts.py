"""Credentials whose label stands lines away: at the head of a column, or of a manifest."""

import re

from lucy.pipeline.secrets.labels import KEY, PASSWORD, labels_a_key
from lucy.pipeline.secrets.values import MASK, could_be_a_password, is_stand_in

_HEADING = (
    rf"(?i)[\s\"'*`]*+(?P<before>[\w -]{{0,30}}?)"
    rf"(?:(?P<key>{KEY})|(?=passw|passp|\bpw)(?:{PASSWORD}))[\s\"'*`]*+"
)
_MAY_BE_A_HEADER = rf"(?i)(?:{KEY}|{PASSWORD})[ \"'*`\r]*+(?:[,;|\t]|\\n|\n|$)"
_LINE_BREAK = r"(\n|\\n)"  # A table may come inside a JSON string.
_JSON_BEFORE = r'^.*": ?"'

_NEXT_MANIFEST = r"(?m)(?=^---|^```|apiVersion)"
_IS_A_SECRET = r"""\bkind\\?"?: ?\\?["']?Secret\b"""
_YAML_DATA = r"(?m)^(?P<indent> *+)(?:data|stringData): *+\r?(?:\n(?:(?P=indent) .*|\r?$))++"
_JSON_DATA = r'"(?:data|stringData)\\?": ?\{[^{}]*+\}'
_JSON_VALUE = r'(": ?")(?:[^"\\]|\\.)++|(": ?\\")[^"\\]++'


def mask_columns(text: str) -> str:
    """Mask the cells under a heading such as "Secret access key", in CSV, TSV or Markdown."""
    if not re.search(_MAY_BE_A_HEADER, text):
        return text
    parts = re.split(_LINE_BREAK, text)
    delimiter, headings = "", dict[int, re.Match[str]]()
    for at in range(0, len(parts), 2):
        line = parts[at]
        if headings and delimiter in line:
            cells = enumerate(_cells(line, delimiter))
            parts[at] = delimiter.join(_masked(cell, headings.get(n)) for n, cell in cells)
        elif re.search(_MAY_BE_A_HEADER, line):
            delimiter = max("|\t;,", key=line.count)
            headings = _headings(_cells(re.sub(_JSON_BEFORE, "", line), delimiter))
        else:
            headings = {}
    return "".join(parts)


def _cells(line: str, delimiter: str) -> list[str]:
    cell = rf'(?: ?"(?:[^"]|""){{0,500}}+")?[^{delimiter}]*'
    return re.findall(rf"[{delimiter}]({cell})", delimiter + line)


def _headings(cells: list[str]) -> dict[int, re.Match[str]]:
    """The columns that are labelled. Code and prose have commas too, but no row of bare names."""
    is_header = len(cells) > 1 and all(re.fullmatch(r"[\w\s\"'*`/#.-]{0,60}", c) for c in cells)
    found = (re.fullmatch(_HEADING, cell) for cell in cells if is_header)
    return {column: heading for column, heading in enumerate(found) if heading}


def _masked(cell: str, heading: re.Match[str] | None) -> str:
    value = cell.strip(" \r\"'`")
    if not heading or len(value) < 6 or " " in value or MASK in value:
        return cell
    if heading["key"]:
        is_a_key = re.fullmatch(r"[\w.+/%~=-]{16,}", value)
        is_secret = bool(is_a_key) and labels_a_key(heading["before"], heading["key"], value)
    else:
        is_secret = could_be_a_password(value)
    return cell.replace(value, MASK) if is_secret else cell


def mask_manifests(text: str) -> str:
    """Mask the values of each Kubernetes Secret, in YAML or JSON. Their names stay."""
    if not re.search(_IS_A_SECRET, text):
        return text
    return "".join(map(_manifest, re.split(_NEXT_MANIFEST, text)))


def _manifest(text: str) -> str:
    if not re.search(_IS_A_SECRET, text):
        return text
    text = re.sub(_JSON_DATA, lambda data: re.sub(_JSON_VALUE, rf"\1\2{MASK}", data[0]), text)
    return re.sub(_YAML_DATA, _yaml_data, text)


def _yaml_data(data: re.Match[str]) -> str:
    first, *lines = data[0].split("\n")
    depths = [len(line) - len(line.lstrip()) for line in lines]
    of_names = min((n for n, line in zip(depths, lines, strict=True) if line.strip()), default=0)
    for at, line in enumerate(lines):
        # A deeper line belongs to a value of several lines.
        value = (line if depths[at] > of_names else line.partition(": ")[2]).strip(" \r\"'")
        is_comment = line.lstrip().startswith("#")
        if value.strip("|>+-") and not is_comment and not is_stand_in(value):
            lines[at] = MASK.join(line.rsplit(value, 1))
    return "\n".join([first, *lines])
