"""Hard caps on spending. Every call to a model or another paid vendor goes through here."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from lucy import parallel
from lucy.completion import Completion, Usage
from lucy.config import Settings
from lucy.conversation import Request
from lucy.dialogue import Said, estimate_tokens
from lucy.llm import ModelFailed, ModelRequest, Models, prices
from lucy.llm.prices import TOKENS_PER_DOLLAR, Rates
from lucy.pipeline.faults import TIMED_OUT
from lucy.pipeline.prompt import prompt_file
from lucy.pipeline.secrets import mask
from lucy.store import spend
from lucy.store.spend import Amount
from lucy.store.table import Key, Table
from lucy.telemetry import log_failure, measure
from lucy.text.data import as_data

SIDE_CALL_TOKENS = 4_000
LEAST_OUTPUT_TOKENS = 256
"""With room for less, a call is refused."""

RunChore = Callable[[Callable[[], None]], None]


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
    """A spending cap has no room for a call. The message can be posted as it is."""

    def __init__(self, account: Account, spent: Amount) -> None:
        self.room = account.cap - spent
        is_tokens = spent.tokens > spent.dollars * TOKENS_PER_DOLLAR
        limit = f"{account.cap.tokens:,} tokens" if is_tokens else f"${account.dollars:,.2f}"
        super().__init__(
            f"I've stopped, because the next step could pass {account.name} spending limit of "
            f"{limit}. {account.way_out}, and an admin can raise it."
        )


@dataclass(frozen=True)
class Budget:
    settings: Settings
    table: Table
    models: Models

    def complete(
        self,
        request: ModelRequest,
        deadline: float,
        payer: Request | None = None,
        run_chore: RunChore = operator.call,
    ) -> Completion:
        """Call the model on behalf of a request, or else of the workspace alone."""
        return self.models.complete(request, deadline, partial(self._attempt, payer, run_chore))

    def pay(self, payer: Request, vendor: str, dollars: float) -> None:
        """Count a call of a fixed price before it is made, or raise `CapReached`."""
        self._hold(self._accounts(payer), Amount(dollars))
        self._note(payer, vendor, Usage(dollars=dollars))

    def _attempt(
        self,
        payer: Request | None,
        run_chore: RunChore,
        model: str,
        request: ModelRequest,
        call: Callable[[ModelRequest], Completion],
    ) -> Completion:
        """The most that a call can cost is counted first, and put right once its cost is known.

        So calls in flight see each other, and one that was stopped or cut off stays billed.
        """
        accounts, rates = (
            self._accounts(payer),
            prices.rates(model, request, self.settings.provider),
        )
        request, held = self._admit(accounts, rates, request)
        try:
            completion = call(request)
        except ModelFailed as failure:
            if failure.usage:
                self._settle(accounts, held, self._cost(failure.usage, model), rates, failure.usage)
            elif failure.fault is TIMED_OUT or failure.is_mid_answer:
                self._note(payer, model, Usage(dollars=held.dollars))
            else:
                self._add(accounts, Amount() - held)
            raise
        except Exception:
            self._note(payer, model, Usage(dollars=held.dollars))
            raise
        usage = completion.usage
        usage = replace(usage, dollars=self._cost(usage, completion.model), size=request.size)
        guess = estimate_tokens([request.system, request.parts, request.tools, completion.text])
        counted = usage if usage.input_tokens else Usage(guess)
        run_chore(partial(self._settle, accounts, held, usage.dollars, rates, counted))
        run_chore(partial(self._note, payer, completion.model, usage))
        return replace(completion, usage=usage)

    def _admit(
        self, accounts: list[Account], rates: Rates, request: ModelRequest
    ) -> tuple[ModelRequest, Amount]:
        """Hold the most that the request can cost, with its output limit lowered to fit."""
        while True:
            dollars, tokens = rates.most(request.most_input_tokens, request.max_tokens)
            try:
                self._hold(accounts, Amount(dollars, tokens))
            except CapReached as cap:
                fitting = rates.output_within(
                    cap.room.dollars, cap.room.tokens, request.most_input_tokens
                )
                if not LEAST_OUTPUT_TOKENS <= fitting < request.max_tokens:
                    raise
                request = replace(request, max_tokens=fitting)
            else:
                return request, Amount(dollars, tokens)

    def _settle(
        self, accounts: list[Account], held: Amount, cost: float | None, rates: Rates, usage: Usage
    ) -> None:
        """A model with no known price is counted in tokens. A bill above the rates is noted."""
        tokens = usage.input_tokens + usage.output_tokens
        spent = Amount(0, tokens) if cost is None else Amount(cost)
        is_dearer = spent.dollars > rates.most(usage.input_tokens, usage.output_tokens)[0]
        self._add(accounts, spent - held, dear_call=spent.dollars if is_dearer else 0)

    def _cost(self, usage: Usage, model: str) -> float | None:
        return prices.dollars(usage, model, self.settings.provider)

    def _note(self, payer: Request | None, model: str, usage: Usage) -> None:
        dollars = round(usage.dollars or 0, 9)
        tokens = {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens}
        spender = payer.user if payer else "workspace"
        spend.note_usage(self.table, spender, model, calls=1, dollars=dollars, **tokens)
        measure(
            InputTokens=usage.input_tokens,
            CachedTokens=usage.cached_tokens,
            OutputTokens=usage.output_tokens,
            Dollars=dollars,
        )

    def _accounts(self, payer: Request | None) -> list[Account]:
        settings, day = self.settings, spend.today(self.table)
        resets = "It resets at midnight UTC"
        workspace = spend.DAILY.key("workspace", day)
        accounts = [Account(workspace, settings.workspace_dollars, "the workspace's daily", resets)]
        if payer:
            person, request = spend.DAILY.key(payer.user, day), spend.request_key(payer)
            afresh = "A new request starts afresh"
            accounts += [
                Account(person, settings.person_dollars, "your daily", resets),
                Account(request, settings.task_dollars, "this task's", afresh),
            ]
        return accounts

    def _hold(self, accounts: list[Account], amount: Amount) -> None:
        """Count an amount in every account, or else in none."""
        fits = parallel.each(
            lambda each: spend.hold(self.table, each.key, amount, each.cap), accounts
        )
        if not all(fits):
            self._add(
                [each for each, fit in zip(accounts, fits, strict=True) if fit], Amount() - amount
            )
            full = accounts[fits.index(False)]
            raise CapReached(full, spend.read(self.table, full.key))

    def _add(self, accounts: list[Account], amount: Amount, dear_call: float = 0) -> None:
        parallel.each(lambda each: spend.add(self.table, each.key, amount, dear_call), accounts)


def side_request(job: str, material: str) -> ModelRequest:
    shown = [Said(as_data("the material", material))]
    return ModelRequest(
        "utility", prompt_file(f"utility/{job}"), shown, SIDE_CALL_TOKENS, attempts=1
    )


def side_call(
    budget: Budget,
    payer: Request | None,
    job: str,
    material: str,
    seconds: float,
    *,
    is_needed: bool = False,
) -> str:
    """Ask the utility model, with `prompts/utility/<job>.md`. Return "" if it fails or is late.

    A call that `is_needed` raises `CapReached`, where another does without.
    """
    request = side_request(job, material)
    try:
        completion = budget.complete(request, budget.table.clock.now() + seconds, payer)
    except (ModelFailed, CapReached) as error:
        if is_needed and isinstance(error, CapReached):
            raise
        log_failure(f"The {job} side call failed", error)
        return ""
    return mask(completion.text, budget.settings.secrets)
