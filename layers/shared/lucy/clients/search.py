"""Asking the search function, which has the model and the index."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from lucy.conversation import Json
from lucy.knowledge import Added, Collection, Hit

FUNCTION_SECONDS = 300
MOST_HITS = 5
QUERY_CHARACTERS = 500


class SearchFailed(Exception):
    """The function gave no result. The message names the cause."""


@dataclass(frozen=True)
class Search:
    call: Callable[[Json], Json]

    @classmethod
    def through_lambda(cls, client: Any, function: str) -> "Search":
        def invoke(request: Json) -> Json:
            payload = json.dumps(request, ensure_ascii=False).encode(errors="replace")
            try:
                response = client.invoke(FunctionName=function, Payload=payload)
                body = response["Payload"].read()
            except (BotoCoreError, ClientError) as error:
                raise SearchFailed("The search could not be reached, or is busy.") from error
            if "FunctionError" in response:
                raise SearchFailed("The search ran out of time or memory.")
            return dict(json.loads(body))

        return cls(invoke)

    def passages(
        self, query: str, within: Sequence[Collection], of: Sequence[Collection]
    ) -> list[tuple[Collection, Hit]]:
        """Search `within` some `of` the collections. It keeps the others' files, and no more."""
        owners = {part: each for each in within for part in each.every_part}
        live = [part for each in of for part in each.every_part]
        hits = self._ask(search=query, parts=list(owners), live=live, most=MOST_HITS)["hits"]
        return [(owners[hit.part], hit) for hit in map(Hit.parse, hits)]

    def notes(
        self, query: str, model: str, vectors: list[str], texts: list[str]
    ) -> tuple[list[int], list[str]]:
        """The places of the nearest among the vectors and texts, and the texts' own vectors."""
        found = self._ask(recall=query, model=model, vectors=vectors, texts=texts)
        return found["nearest"], found["vectors"]

    def index(self, added: Added, text: str) -> int:
        """Put a page's part on the shelf, and return how many passages it has."""
        made = self._ask(add=text, model=added.model, page=asdict(added.page), part=added.part)
        return int(made["passages"])

    def delete(self, added: Added) -> None:
        self._ask(delete=added.part)

    def _ask(self, **request: Any) -> Json:
        answer = self.call(request)
        if answer.get("fault") == "missing":
            raise SearchFailed("A file is missing. An operator has to run `lucy knowledge sync`.")
        if "fault" in answer:
            raise SearchFailed(f"The search broke off ({answer['fault']}).")
        return answer
