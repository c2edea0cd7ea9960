"""What a call cost, and the most that one can cost."""

from contextlib import suppress
from dataclasses import dataclass

from lucy.completion import Usage
from lucy.config import Provider
from lucy.llm.model import ModelRequest

TOKENS_PER_DOLLAR = 200_000
"""What a model with no known price is taken to cost. Its use is capped in tokens too."""
SEARCH_FEE = 0.05


@dataclass(frozen=True)
class Rates:
    """The dearest that a model's tokens come, in dollars for each."""

    input: float
    output: float
    fee: float
    is_known: bool

    def most(self, input_tokens: int, output_tokens: int) -> tuple[float, int]:
        """In dollars, and in the tokens that count against a cap."""
        cost = self.fee + input_tokens * self.input + output_tokens * self.output
        return round(cost, 9), 0 if self.is_known else input_tokens + output_tokens

    def output_within(self, cost: float, tokens: int, input_tokens: int) -> int:
        """The longest output that fits this many dollars and tokens."""
        by_cost = int((cost - self.most(input_tokens, 0)[0]) / max(self.output, 1e-12)) - 1
        return by_cost if self.is_known else min(by_cost, tokens - input_tokens)


def rates(model: str, request: ModelRequest, provider: Provider) -> Rates:
    """The rates for a request of this size, since some models charge more for a long one."""
    size, fee = request.most_input_tokens, SEARCH_FEE if request.vendor_tools else 0
    plain = dollars(Usage(size), model, provider)
    if plain is None:
        return Rates(1 / TOKENS_PER_DOLLAR, 1 / TOKENS_PER_DOLLAR, fee, is_known=False)
    cached = dollars(Usage(size, cache_write_tokens=size), model, provider) or 0
    answered = dollars(Usage(size, request.max_tokens), model, provider) or 0
    output = (answered - plain) / request.max_tokens
    return Rates(max(plain, cached) / size, output, fee, is_known=True)


def dollars(usage: Usage, model: str, provider: Provider) -> float | None:
    """A call's cost: the provider's own figure, else the price table's, else None."""
    if usage.dollars is not None and usage.dollars >= 0:
        return usage.dollars
    if not usage.input_tokens:
        return None
    import genai_prices  # Slow to import, so it waits for the first call.

    read = min(usage.cached_tokens, usage.input_tokens)
    counted = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=read,
        cache_write_tokens=min(usage.cache_write_tokens, usage.input_tokens - read),
    )
    # A Bedrock ARN ends with the model's id, and behind a proxy the name may carry its vendor.
    bare = model.rpartition("/")[2]
    with suppress(LookupError):
        if price_list := provider.vendor.price_list:
            price = genai_prices.calc_price(counted, bare, provider_id=price_list)
        else:
            price = genai_prices.calc_price(counted, model, provider_api_url=provider.url)
        return float(price.total_price)
    with suppress(LookupError):
        return float(genai_prices.calc_price(counted, bare).total_price)
    return None
