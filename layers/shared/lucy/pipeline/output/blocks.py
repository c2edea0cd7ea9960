"""Block rules for the parser, where a model's Markdown does not mean what the standard says."""

import html
import re

from markdown_it.rules_block import StateBlock, blockquote, fence, lheading, reference

from lucy.pipeline.output.document import normalize
from lucy.text.english import word_set

# Anything else on a fence's first line may be code, so it stays.
LANGUAGES = word_set(
    """apache asm astro bash bat batch bibtex c c# c++ cfg clojure cmake cmd conf console cpp cron
    crontab cs csharp css csv cuda cypher dart dax diff docker dockerfile dot dotenv elixir elm env
    erlang excel fish fortran fsharp gherkin gitignore go golang gql gradle graphql groovy
    handlebars haskell hcl html http ini java javascript jinja jinja2 jql js json json5 jsonc jsonl
    jsx julia kotlin kql kt latex less liquid lisp log lua make makefile markdown math matlab md mdx
    mermaid mysql nginx nix none objc ocaml output patch perl php pgsql plain plaintext plantuml
    plsql postgres postgresql powershell prisma promql properties proto protobuf ps1 pwsh py pycon
    python python3 r rb regex rs rst ruby rust sass scala scss sh shell shell-session solidity soql
    sql sqlite svelte svg swift terminal terraform tex text tf toml ts tsql tsv tsx txt typescript
    vb vba vim vue xml yaml yml zig zsh"""
)

_QUOTE_MARK = re.compile(r">(?![=$\d])")
_LONE_LINE = re.compile(
    r"(?P<words>(?:\*\*|\[[ x]\] )?[^\W\d_].*+)(?:\n\n|\n?\Z|\n(?P<bullet> {0,3}- \[?\w))"
)
_CODE_THEN_FENCE = re.compile(r"[^`]*[\w)\]};]```[ \t]*")
_PRE = re.compile(r"<pre>(?! \w)")
_PRE_TAGS = re.compile(r"<pre>(?:<code[^<>]*>)?\n?|(?:</code>)?</pre>")
_DIVIDER = re.compile(r"\|?+(?:[ \t]*+:?-++:?[ \t]*+(?:\||$))+")
# A pipe inside an escape, a code span or Slack's markup does not end a cell.
_CELL = re.compile(r"(?:\\.|`[^`]{1,300}`|<(?:[@#!]|https?:|mailto:)[^<>]*>|[^|])*+")


def lone_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read a one-line paragraph quickly: words with a blank line or the next bullet below."""
    line = _LONE_LINE.match(state.src, state.bMarks[start] + state.tShift[start])
    if not line or state.is_code_block(start):
        return False
    if line["bullet"] and state.sCount[start + 1] >= state.blkIndent:
        return False
    token = state.push("inline", "", 0)
    token.content, token.map = line["words"].strip(), [start, start + 1]
    state.line = start + 1
    return True


def code_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read a fenced code block. Its closing fence counts even at the end of a line of code."""
    opens = fence(state, start, end, True)
    if silent or not opens:
        return opens
    if state.src.startswith("```", opening := state.bMarks[start] + state.tShift[start]):
        for number in range(start + 1, end):
            line = state.src[state.bMarks[number] : state.eMarks[number]]
            if _CODE_THEN_FENCE.fullmatch(line) and state.src[opening + 3] != "`":
                fence(state, start, number + 1, silent)
                state.tokens[-1].content = state.tokens[-1].content.rstrip().removesuffix("```")
                return True
            if "```" in line:
                break
    return fence(state, start, end, silent)


def preformatted(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read HTML's `<pre>` as a code block, or its lines would lose their indents."""
    opens = bool(_PRE.match(state.src, state.bMarks[start] + state.tShift[start]))
    if opens and not silent:
        state.line = next((n + 1 for n in range(start, end) if "</pre>" in _line(state, n)), end)
        token = state.push("code_block", "", 0)
        code = _PRE_TAGS.sub("", state.getLines(start, state.line, state.blkIndent, False))
        token.content, token.map = normalize(html.unescape(code)), [start, state.line]
    return opens


def end_of_quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """End a quote at its last `>`, or her next sentence would become somebody else's."""
    return silent


def end_of_item(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """End a list item at an unindented line, unless that line continues the item's sentence."""
    unindented = state.sCount[start] == 0 < state.blkIndent
    return silent and unindented and not state.src[state.bMarks[start]].islower()


def quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read a quote. A line that opens with `>50%` or `>= 3` is a comparison, not a quote."""
    first = state.bMarks[start] + state.tShift[start]
    return bool(_QUOTE_MARK.match(state.src, first)) and blockquote(state, start, end, silent)


def underlined_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read a one-line underlined heading. Under a longer paragraph, `---` is meant as a divider."""
    below = state.bMarks[start + 1] + state.tShift[start + 1]
    return state.src.startswith(("==", "--"), below) and lheading(state, start, end, silent)


def definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read a link's definition. `[ERROR]: timeout` is a line to show, unless `[a][b]` is in use."""
    has_address = state.src.find("://", state.bMarks[start], state.eMarks[start]) >= 0
    return (has_address or state.env["has_references"]) and reference(state, start, end, silent)


def table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read a table without losing a cell. The stock rule drops surplus ones and cuts code at `|`.

    Its one token carries the rows, the header first.
    """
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
