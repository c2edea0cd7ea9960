"""What a call cost."""

from contextlib import suppress

from lucy.completion import Usage
from lucy.config import Provider


def dollars(usage: Usage, model: str, provider: Provider) -> float | None:
    """A call's cost: the provider's own figure, else the price table's, else None."""
    if usage.dollars is not None and usage.dollars >= 0:
        return usage.dollars
    if not usage.input_tokens:
        return None
    import genai_prices  # Slow to import, and OpenRouter always gives a figure.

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
