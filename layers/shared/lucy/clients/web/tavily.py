"""Tavily's search."""

import httpx2

from lucy.clients.web import WebFailed
from lucy.completion import Source

SECONDS = 30
DOLLARS = 0.008
"""A basic search is one credit, and this is a credit at its dearest."""


def search(url: str, key: str, query: str, most: int) -> list[Source]:
    try:
        response = httpx2.post(
            f"{url.rstrip('/')}/search",
            headers={"Authorization": f"Bearer {key}"},
            json={"query": query, "max_results": most, "search_depth": "basic"},
            timeout=SECONDS,
        )
        if not response.is_success:
            raise WebFailed(f"Tavily refused the search with HTTP {response.status_code}.")
        return [
            Source(each["url"], each.get("title") or "", each.get("content") or "")
            for each in response.json()["results"]
        ]
    except (httpx2.HTTPError, ValueError, KeyError, TypeError):
        raise WebFailed("Tavily gave no usable answer.") from None
