"""What a call cost."""

from contextlib import suppress

from lucy.completion import Completion


def dollars(completion: Completion, url: str) -> float | None:
    """The provider's own figure, else the price table's, else None."""
    usage = completion.usage
    if usage.dollars is not None and usage.dollars >= 0:
        return usage.dollars
    if not usage.input_tokens:
        return None
    import genai_prices  # Slow to import, and OpenRouter always gives a figure.

    counted = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=min(usage.cached_tokens, usage.input_tokens),
    )
    with suppress(LookupError):
        price = genai_prices.calc_price(counted, completion.model, provider_api_url=url)
        return float(price.total_price)
    # Behind a proxy the URL says nothing, and the name may carry its vendor.
    with suppress(LookupError):
        price = genai_prices.calc_price(counted, completion.model.rpartition("/")[2])
        return float(price.total_price)
    return None
