"""Reading what was said around a request that she has not seen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lucy.conversation import Json, Person, Remark, Request, ScheduledRun, Stop
from lucy.pipeline.addressing import Floor, continues, masked, own_words
from lucy.pipeline.context import HER_NAME, excerpt, write_out
from lucy.pipeline.edge_cases import is_status_query, is_task_cancellation
from lucy.pipeline.secrets import mask
from lucy.services import Services
from lucy.session.tasks import Tasks
from lucy.slack import events, history
from lucy.slack.client import SlackFailed
from lucy.store import inbox
from lucy.telemetry import log_failure
from lucy.text.data import as_data

THREAD_CHARACTERS = 40_000
EXCHANGE_CHARACTERS = (16_000, 3_000, 3_000)
"""How much is kept of each of a DM's last exchanges, newest first."""
LATE_SECONDS = 2
"""A mention that took longer than this to arrive may have been overtaken by its follow-up."""


@dataclass(frozen=True)
class ThreadHistory:
    services: Services
    tasks: Tasks
    request: Request
    asker: Person

    def read(self) -> tuple[str, str]:
        """A data block of what she has not seen, and the `ts` that it goes up to."""
        read_to = max((task.opened.read_to for task in self.tasks.values()), default="")
        request, about, text = self.request, "this thread", ""
        if isinstance(request, ScheduledRun):
            return "", read_to
        try:
            if request.is_dm and request.is_top_level:
                about, text = "earlier in this DM", self._exchanges()
            elif not request.is_top_level or request.received > float(request.ts) + LATE_SECONDS:
                text = self._write(self._unseen(read_to), THREAD_CHARACTERS)
        except SlackFailed as error:
            log_failure("Could not read the conversation", error)
            return as_data(about, "[earlier messages could not be read]"), read_to
        return as_data(about, text) if text else "", request.ts

    def _exchanges(self) -> str:
        slack, thread = self.services.slack, self.request.thread
        exchanges = history.recent_exchanges(slack, thread, len(EXCHANGE_CHARACTERS))
        sized = zip(reversed(exchanges), EXCHANGE_CHARACTERS, strict=False)
        texts = [self._write(map(history.remark, exchange), size) for exchange, size in sized]
        return "\n".join(reversed(texts))

    def _unseen(self, read_to: str) -> Iterator[Remark]:
        later = []
        for found in history.replies(self.services.slack, self.request.thread, read_to):
            remark = history.remark(found)
            is_hers = remark.post_key.partition("/")[0] in self.tasks
            if remark.ts > self.request.ts:
                later.append(found)
            elif remark.ts < self.request.ts and not (is_hers or self.tasks.has_heard(remark.ts)):
                yield remark
        if not self.request.is_dm:
            self._recover(later)

    def _recover(self, later: list[Json]) -> None:
        """Put follow-ups in the inbox that triage ignored because they overtook the mention."""
        floor = Floor(self.request.user, self.request.ts)
        for found in (each for each in later if events.is_said_by_a_person(each)):
            message = events.follow_up(self.request, found)
            if not continues(floor, message):
                return
            if not is_status_query(words := own_words(message)):
                message = masked(message, self.services.settings.secrets)
                stop = message.recast(Stop)
                inbox.put(self.services.table, stop if is_task_cancellation(words) else message)

    def _write(self, remarks: Iterable[Remark], characters: int) -> str:
        part = excerpt(remarks, characters)
        names = self.services.people.names(r.user for r in part.remarks if not r.bot_name)
        names[self.request.lucy or "-"] = HER_NAME
        return mask(write_out(part, names, self.asker.timezone), self.services.settings.secrets)
