"""`/lucy`: one's own settings and spending, or an admin's order. Only they see the answer."""

from datetime import UTC, datetime

from lucy.flows.admin import orders
from lucy.flows.handoff import Handoff
from lucy.slack.interactions import Command
from lucy.store import spend, tone, trends
from lucy.store.table import Table
from lucy.tone.styles import BY_WORD, USAGE
from lucy.tone.trends import KEPT_DAYS, trend_line

TRENDS_USAGE = (
    "With `/lucy trends on`, a model reads your DMs with me from then on and notes how you seem to "
    f"be doing. I use that only in our DM, nobody else is shown it, and each note goes after "
    f"{KEPT_DAYS} days. `/lucy trends` shows the notes, `erase` deletes them, and `off` stops too."
)
SWITCHED_OFF = "An admin has switched that off."


def answer(handoff: Handoff, command: Command) -> str:
    settings, table = handoff.settings, handoff.table
    match command.text.lower().split():
        case ["admin", *_]:
            return orders.obey(handoff, command)
        case ["spend" | "spent" | "spending"]:
            return spend.in_words(table, command.user, settings.person_dollars)
        case ["style", *words]:
            return _style(table, command.user, words) if settings.has_styles else SWITCHED_OFF
        case ["trends", "on"] if not settings.has_trends:
            return SWITCHED_OFF
        case ["trends", *words]:
            return _trends(table, command.user, words)
    parts = (
        "DM me, or mention me in a thread. While I work, say `stop` or ask `any update?`. "
        "Ask me `what can you do?` to hear what is set up here.",
        "`/lucy spend` shows what you have spent, and `/lucy admin` what an admin can do.",
        USAGE if settings.has_styles else "",
        TRENDS_USAGE if settings.has_trends else "",
    )
    return "\n\n".join(filter(None, parts))


def _style(table: Table, user: str, words: list[str]) -> str:
    if len(words) != 1 or words[0] not in BY_WORD:
        return f"Your default style is {tone.default_of(table, user)}. {USAGE}"
    tone.set_default(table, user, style := BY_WORD[words[0]])
    return "Back to normal." if style == "default" else f"Your default style is now {style}."


def _trends(table: Table, user: str, words: list[str]) -> str:
    match words:
        case ["on"]:
            trends.opt_in(table, user)
            return f"Trends are on. {TRENDS_USAGE}"
        case ["off"]:
            trends.opt_out(table, user)
            return "Trends are off, and my notes are erased."
        case ["erase"]:
            trends.erase(table, user)
            return "My notes are erased."
    if not trends.is_on(table, user):
        return f"Trends are off. {TRENDS_USAGE}"
    entries = trends.of(table, user)
    lines = [
        f"• {datetime.fromtimestamp(each.at, UTC):%d %b}: "
        + ", ".join((each.valence, f"{each.energy} energy", *each.states))
        for each in entries
    ]
    line = trend_line(entries, table.clock.now()) or "Trends are on, but there is none yet."
    return "\n".join((line, *lines))
