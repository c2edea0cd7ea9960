"""Inline Markdown that is nearly right, read as it was meant."""

import re

from markdown_it.rules_inline import StateInline

from lucy.pipeline.output.angles import Reader, emits, linked, read_form, styled

_FORMS: tuple[tuple[re.Pattern[str], Reader], ...] = (
    # Slack has no escape character: only as code does `*word*` keep its stars.
    (
        re.compile(r"(?<![\w\\])\\([*_~])(?=\S)([^\\`*\n]{1,80})(?<=\S)\\\1(?!\w)"),
        emits("code_inline", r"\1\2\1"),
    ),
    # In a regular expression such as `\d+\.\d+`, a backslash escapes nothing of Markdown's.
    (re.compile(r"\\[dswDSW](?![A-Za-z])(?:(?!\*\*)[^\s`<])*"), emits("text", r"\g<0>")),
    (re.compile(r"(?m)^(\*\*) ([^\W\d][^*\n]{0,200}?) ?\*\*(?!\*)"), styled),
    (
        re.compile(
            r"\[(?P<label>[^\[\]\n]{1,200})\]"
            r"""\((?P<target>https?://[^\s()]{1,500}(?: [^\s()"']{1,80}){1,8}\.\w{2,5})\)"""
        ),
        linked,
    ),
)


def slip(state: StateInline, silent: bool) -> bool:
    """An inline rule for the parser."""
    return read_form(_FORMS, state, silent)
