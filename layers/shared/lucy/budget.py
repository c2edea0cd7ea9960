"""Hard caps on spending. Every model call goes through here."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from lucy import parallel
from lucy.completion import Completion
from lucy.config import Settings
from lucy.conversation import Message
from lucy.dialogue import Said, estimate_tokens
from lucy.llm import ModelFailed, ModelRequest, Models, prices
from lucy.pipeline.faults import TIMED_OUT
from lucy.pipeline.prompt import prompt_file
from lucy.pipeline.secrets import mask
from lucy.store import spend
from lucy.store.spend import Amount
from lucy.store.table import Key, Table
from lucy.telemetry import log_failure, measure
from lucy.text.data import as_data

TOKENS_PER_DOLLAR = 200_000
"""Turns each cap into one on tokens, for models with no known price."""
SIDE_CALL_TOKENS = 4_000


@dataclass(frozen=True)
class Account:
    key: Key
    dollars: float
    name: str
    way_out: str

    @property
    def cap(self) -> Amount:
        return Amount(self.dollars, int(self.dollars * TOKENS_PER_DOLLAR))


class CapReached(Exception):
    """A spending cap has been reached. The message can be posted as it is."""


@dataclass(frozen=True)
class Budget:
    settings: Settings
    table: Table
    models: Models

    def complete(
        self,
        request: ModelRequest,
        deadline: float,
        payer: Message | None = None,
        run_chore: Callable[[Callable[[], None]], None] = operator.call,
    ) -> Completion:
        """Call the model on behalf of a task's request, or else of the workspace alone.

        An estimate is counted first and put right afterwards, so that calls in flight see each
        other, and one that a crash or a stop cut off is not free.
        """
        accounts = self._accounts(payer)
        tokens = estimate_tokens([request.system, request.parts, request.tools])
        price = partial(prices.dollars, provider=self.settings.provider)
        held = Amount(dollars=0.01 + tokens * 2e-6)
        self._hold(accounts, held)
        try:
            completion = self.models.complete(request, deadline)
        except ModelFailed as failure:
            if failure.fault is not TIMED_OUT:
                billed = failure.usage and price(failure.usage, failure.model)
                self._add(accounts, Amount((billed or 0) - held.dollars))
            raise
        usage, cost = completion.usage, price(completion.usage, completion.model)
        used = usage.input_tokens + usage.output_tokens or tokens + estimate_tokens(completion.text)
        completion = replace(completion, usage=replace(usage, dollars=cost))
        correction = Amount((cost or 0) - held.dollars, used if cost is None else 0)
        run_chore(partial(self._add, accounts, correction))
        run_chore(partial(self._note, completion, payer))
        return completion

    def _note(self, completion: Completion, payer: Message | None) -> None:
        usage, dollars = completion.usage, round(completion.usage.dollars or 0, 9)
        tokens = {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens}
        spender = payer.user if payer else "workspace"
        spend.note_usage(self.table, spender, completion.model, calls=1, dollars=dollars, **tokens)
        measure(
            InputTokens=usage.input_tokens,
            CachedTokens=usage.cached_tokens,
            OutputTokens=usage.output_tokens,
            Dollars=dollars,
        )

    def check(self, payer: Message) -> None:
        """Raise if the next call would be refused."""
        self._hold(self._accounts(payer), Amount())

    def _accounts(self, payer: Message | None) -> list[Account]:
        settings, day = self.settings, spend.today(self.table)
        resets = "It resets at midnight UTC"
        workspace = spend.DAILY.key("workspace", day)
        accounts = [Account(workspace, settings.workspace_dollars, "the workspace's daily", resets)]
        if payer:
            person, task = spend.DAILY.key(payer.user, day), spend.task_key(payer)
            accounts += [
                Account(person, settings.person_dollars, "your daily", resets),
                Account(task, settings.task_dollars, "this task's", "A new request starts afresh"),
            ]
        return accounts

    def _hold(self, accounts: list[Account], amount: Amount) -> None:
        def hold(account: Account) -> bool:
            return account.dollars > 0 and spend.add(self.table, account.key, amount, account.cap)

        held = dict(zip(accounts, parallel.each(hold, accounts), strict=True))
        if full := next((account for account in accounts if not held[account]), None):
            self._add([account for account in accounts if held[account]], Amount(-amount.dollars))
            is_tokens = spend.read(self.table, full.key).tokens >= full.cap.tokens > 0
            limit = f"{full.cap.tokens:,} tokens" if is_tokens else f"${full.dollars:,.2f}"
            raise CapReached(
                f"I've stopped, because I've reached {full.name} spending limit of {limit}. "
                f"{full.way_out}, and an admin can raise it."
            )

    def _add(self, accounts: list[Account], amount: Amount) -> None:
        parallel.each(lambda account: spend.add(self.table, account.key, amount), accounts)


def side_request(job: str, material: str) -> ModelRequest:
    shown = [Said(as_data("the material", material))]
    return ModelRequest(
        "utility", prompt_file(f"utility/{job}"), shown, SIDE_CALL_TOKENS, attempts=1
    )


def side_call(
    budget: Budget, payer: Message | None, job: str, material: str, seconds: float
) -> str:
    """Ask the utility model, with `prompts/utility/<job>.md`. Return "" if it fails or is late."""
    request = side_request(job, material)
    try:
        completion = budget.complete(request, budget.table.clock.now() + seconds, payer)
    except (ModelFailed, CapReached) as error:
        log_failure(f"The {job} side call failed", error)
        return ""
    return mask(completion.text, budget.settings.secrets)
