"""`lucy eval`: score triage against cases, without or with the utility model."""

import argparse
import json
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import boto3

from lucy.cli.admin import target
from lucy.cli.cases import Case, Verdict, judge, read_cases, read_examples
from lucy.clock import Clock
from lucy.config import collect, read_provider
from lucy.local.errors import StackError
from lucy.pipeline.answers import json_object
from lucy.pipeline.assessment import second_opinion
from lucy.pipeline.examples import Example
from lucy.pipeline.secrets import mask
from lucy.store import examples

_SCORED = ("gate", "intent", "tier", "needs", "signal")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cases", type=Path, metavar="CASES", help="JSON Lines, each with `expect`")
    parser.add_argument("--model", action="store_true", help="ask the utility model when unsure")
    parser.add_argument("-v", "--verbose", action="store_true", help="print every miss")
    taught = parser.add_mutually_exclusive_group()
    taught.add_argument("--examples", type=Path, metavar="FILE", help="corrected cases to follow")
    taught.add_argument("--stack", metavar="NAME", help="follow what this stack on AWS has learned")
    parser.add_argument("--region", help="that stack's region, if not your profile's")


def run(arguments: argparse.Namespace) -> int:
    given = read_cases(arguments.cases)
    cases = [case for case in given if case.expect.keys() & _SCORED]
    if not cases:
        raise StackError(f'{arguments.cases} has no row whose "expect" names {", ".join(_SCORED)}.')
    taught = _examples(arguments)
    verdicts = [judge(case, taught) for case in cases]
    unsure = [verdict.is_unsure for verdict in verdicts]
    if arguments.model:
        verdicts = _with_second_opinions(verdicts)
    _report(cases, verdicts, is_verbose=arguments.verbose)
    print(f"unsure: {_share(unsure)}")
    if len(cases) < len(given):
        print(f"skipped, with nothing to score: {len(given) - len(cases)}")
    return 0


def _examples(arguments: argparse.Namespace) -> Sequence[Example]:
    if arguments.stack:
        with target.table(arguments) as table:
            return examples.load(table)
    return read_examples(arguments.examples) if arguments.examples else ()


def _with_second_opinions(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Ask as the agent does, within its time limit, but charge no stack's budget."""
    # The model's SDK is slow to import, and most runs do without it.
    from lucy.agent.open_task import SECOND_OPINION_SECONDS
    from lucy.budget import side_request
    from lucy.llm import ModelFailed, Models
    from lucy.llm.bedrock import CONFIG

    provider, clock = read_provider(collect(os.environ)), Clock()
    model = Models(provider, clock, (provider.key,), partial(boto3.client, config=CONFIG))
    revised, useful = list(verdicts), []
    for index, verdict in enumerate(verdicts):
        if not verdict.is_unsure:
            continue
        material = mask(verdict.words, (provider.key,))[:2_000]
        request = side_request("triage", material)
        try:
            answer = model.complete(request, clock.now() + SECOND_OPINION_SECONDS).text
        except ModelFailed as failure:
            if not failure.fault.is_passing:
                raise StackError(f"The utility model failed: {failure.fault.name}.") from None
            answer = ""
        opinion = second_opinion(verdict.assessment, json_object(answer))
        useful.append(opinion is not verdict.assessment)
        revised[index] = replace(verdict, assessment=opinion)
    print(f"usable second opinions: {sum(useful)} of {len(useful)}")
    return revised


def _report(cases: Sequence[Case], verdicts: Sequence[Verdict], *, is_verbose: bool) -> None:
    scores: defaultdict[tuple[str, str], list[bool]] = defaultdict(list)
    swallowed = []
    for case, verdict in zip(cases, verdicts, strict=True):
        row = verdict.as_row()
        for field in (each for each in _SCORED if each in case.expect):
            is_right = row[field] in case.expect[field]
            scores[field, case.source].append(is_right)
            if is_verbose and not is_right:
                wanted = " or ".join(map(json.dumps, case.expect[field]))
                print(f"{case.text!r}: {field} is {json.dumps(row[field])}, not {wanted}")
        if case.expect.get("gate") == ["agent"]:
            swallowed.append(verdict.gate != "agent")
    for (field, source), marks in sorted(scores.items()):
        print(f"{field}{f' ({source})' if source else ''}: {_share(marks)}")
    if swallowed:
        print(f"real requests swallowed: {sum(swallowed)} of {len(swallowed)}")


def _share(marks: Sequence[bool]) -> str:
    return f"{sum(marks)} of {len(marks)} ({sum(marks) / len(marks):.1%})"
