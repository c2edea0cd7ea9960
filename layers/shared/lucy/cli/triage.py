"""`lucy triage`: how messages are gated and routed, with no model call and no stack."""

import argparse
import json
import sys
from pathlib import Path

from lucy.cli.cases import Case, Verdict, judge, parse_cases, read_cases, read_examples
from lucy.local.errors import StackError


def configure(parser: argparse.ArgumentParser) -> None:
    given = parser.add_mutually_exclusive_group()
    given.add_argument("file", nargs="?", type=Path, help="JSON Lines (default: standard input)")
    given.add_argument("--explain", metavar="TEXT", help="say why one message goes where it does")
    parser.add_argument(
        "--thread-depth", type=int, default=0, metavar="N", help="with --explain: earlier messages"
    )
    parser.add_argument("--task-running", action="store_true", help="with --explain: she is busy")
    parser.add_argument("--examples", type=Path, metavar="FILE", help="corrected cases to follow")


def run(arguments: argparse.Namespace) -> int:
    examples = read_examples(arguments.examples) if arguments.examples else []
    depth, is_running = arguments.thread_depth, arguments.task_running
    if arguments.explain is not None:
        text = arguments.explain.encode(errors="replace").decode()
        print(_explanation(judge(Case(text, max(depth, 0), is_running, {}), examples)))
        return 0
    if depth or is_running:
        raise StackError("--thread-depth and --task-running go with --explain. Rows set their own.")
    is_piped = arguments.file in (None, Path("-"))
    if is_piped and sys.stdin.isatty():
        print('Type rows such as {"text": "hi"}, or use --explain "hi".', file=sys.stderr)
    cases = (
        parse_cases(sys.stdin.buffer, "standard input") if is_piped else read_cases(arguments.file)
    )
    for case in cases:
        print(json.dumps(judge(case, examples).as_row()), flush=True)
    return 0


def _explanation(verdict: Verdict) -> str:
    assessment = verdict.assessment
    choice, needs = assessment.choice, assessment.needs
    rows = [("Gate", f"{verdict.gate}: {verdict.gate_reason}")]
    if verdict.gate == "agent":
        hint = ", with a hint of more" if verdict.signal.is_ambiguous else ""
        rows += [
            ("Intent", f"{choice.intent}: {choice.reason}"),
            ("Needs", f"{', '.join(needs.needs)} (confidence {needs.confidence:.2f})"),
            *(("", reason) for reason in needs.reasons),
            *(
                (f"Part {n}", part)
                for n, part in enumerate(needs.parts, 1)
                if assessment.may_have_parts
            ),
            ("Signal", verdict.signal.name + hint),
            ("Tier", f"{choice.tier} ({choice.model} unless set otherwise)"),
            ("Modules", ", ".join(choice.prompt_modules) or "no extra ones"),
            ("Unsure", "yes, so the agent asks the utility model" if verdict.is_unsure else "no"),
        ]
        if assessment.example:
            rows.append(("Example", repr(assessment.example.text)))
    return "\n".join(f"{name:<8} {value}" for name, value in rows)
