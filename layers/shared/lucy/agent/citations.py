"""An answer from the team's documents may link only what she was given."""

import re

from lucy.provenance import forms_of_urls, hashes_in, url_hash
from lucy.session.tasks import Tasks
from lucy.tools.knowledge import search_knowledge

_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def unsourced_links(answer: str, tasks: Tasks) -> list[str]:
    """In a thread that has searched them, its links that no result or person has supplied."""
    if not any(c.name == search_knowledge.name for t in tasks.values() for c in t.calls.values()):
        return []
    results = (each.text for t in tasks.values() for each in t.results.values())
    shown = (*results, *tasks.withheld.values())
    given = {*tasks.provenance.urls, *(url for text in shown for url in hashes_in(text))}
    written = forms_of_urls(_CODE.sub(" ", answer))
    unknown = (forms[1] for forms in written if given.isdisjoint(map(url_hash, forms)))
    return list(dict.fromkeys(url for url in unknown if "://" in url))
