"""Memory as one request may see it. Every fact on its way to the model passes through here."""

from collections.abc import Collection, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING

from lucy import parallel
from lucy.access import Access, Audience, audience_of, is_visible
from lucy.conversation import Message
from lucy.pipeline.recall import Fact, Query, scopes_to_search
from lucy.store import facts

if TYPE_CHECKING:
    from lucy.services import Services


class Recollection:
    """Make one for each look, since it keeps what Slack said of each channel."""

    def __init__(self, services: "Services", request: Message, access: Access) -> None:
        self._table, self._request, self._access = services.table, request, access
        self._place_of = cache(services.people.place)

    @cached_property
    def here(self) -> Audience:
        return audience_of(self._request, self._access, self._place_of)

    def candidates(self, query: Query) -> list[Fact]:
        """Unchecked: pass them through `visible`."""
        scopes = scopes_to_search(self._request.channel, self._access)
        return facts.search(self._table, scopes, query)

    def visible(self, found: Sequence[Fact], most: int) -> list[Fact]:
        """The first that may be shown. Slack is asked about no more channels than that takes."""
        if not found or not self._access.includes("channel"):
            return []
        here = self.here
        likely = {
            each.audience.channel for each in found[:most] if each.audience.kind == "workspace"
        }
        parallel.each(self._place_of, likely if here.is_inside else ())
        shown = (fact for fact in found if is_visible(fact.audience, here, self._place_of))
        return list(islice(shown, most))

    def may_still_cite(self, channels: Collection[str]) -> bool:
        if not channels:
            return True
        places = parallel.each(self._place_of, channels)
        return self.here.is_inside and all(place == "public" for place in places)
