"""Read a table without losing a cell. The stock rule drops surplus ones and cuts code at `|`."""

import re

from markdown_it.rules_block import StateBlock

_DIVIDER = re.compile(r"\|?+(?:[ \t]*+:?-++:?[ \t]*+(?:\||$))+")
# A pipe inside an escape, a code span or Slack's markup does not end a cell.
_CELL = re.compile(r"(?:\\.|`[^`]{1,300}`|<(?:[@#!]|https?:|mailto:)[^<>]*>|[^|])*+")


def table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A block rule for the parser. Its one token carries the rows, the header first."""
    if start + 1 >= end or state.is_code_block(start) or "|" not in (header := _line(state, start)):
        return False
    divider = _line(state, start + 1)
    if "|" not in divider or not _DIVIDER.fullmatch(divider) or not _continues(state, start + 1):
        return False
    if silent:
        return True
    stop = start + 2
    while stop < end and _continues(state, stop) and "|" in _line(state, stop):
        stop += 1
    token = state.push("table", "", 0)
    token.map = [start, stop]
    lines = (header, *(_line(state, number) for number in range(start + 2, stop)))
    token.meta = {"rows": [_cells(line) for line in lines]}
    state.line = stop
    return True


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _continues(state: StateBlock, number: int) -> bool:
    return state.sCount[number] >= state.blkIndent


def _cells(line: str) -> list[str]:
    cells = []
    position = 1 if line.startswith("|") else 0
    while position < len(line) and (cell := _CELL.match(line, position)):
        cells.append(cell[0].strip().replace("\\|", "|"))
        position = cell.end() + 1
    return cells
