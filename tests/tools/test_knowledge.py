"""From a sync, through the real handlers, to an answer with its sources."""

import re

from world.model import calls

SITE = "https://handbook.example"
LEAVE = "# Leave\n\n## Parental leave\n\nEach parent gets sixteen weeks.\n"
LAPTOPS = "# Laptops\n\nA laptop is replaced every third year.\n"


def test_a_synced_page_is_found_in_other_words_and_cited(office, library):
    library.sync("handbook", {"hr/leave.md": LEAVE, "it.md": LAPTOPS}, "--base-url", SITE)

    def answer(asked):
        if not asked.results:
            return calls(("search_knowledge", {"query": "maternity pto"}))
        link = re.search(r"Link: (\S+)", asked.results[-1])[1]
        return f"Sixteen weeks, says [the handbook]({link})."

    office.model.script = answer
    root = office.ask("how long can I stay home with a baby?")

    assert office.replies(root) == [f"Sixteen weeks, says <{SITE}/hr/leave.md|the handbook>."]
