import pytest

from lucy.store import phrases
from lucy.store.phrases import Phrase


def test_an_admin_lists_overrides_and_resets_a_phrase(office, lucy):
    phrases.count(office.table, Phrase("x__create_ticket", "create a ticket in X", "rules", 4))
    assert lucy("phrases", "x__create_ticket", "file a ticket").out.split() == [
        *("4", "admin", "x__create_ticket:", "file", "a", "ticket")
    ]
    lucy("phrases", "x__create_ticket", "--reset")
    assert "rules   x__create_ticket: create a ticket in X" in lucy("phrases").out


@pytest.mark.parametrize("wording", ["", "File it", "<!here> ping", "a " * 30])
def test_a_phrase_that_the_templates_cannot_use_is_refused(office, lucy, wording):
    assert lucy("phrases", "x__create_ticket", wording).status == 2
    assert not phrases.every(office.table)


def test_a_stack_that_is_not_there_gets_one_line(lucy):
    done = lucy("phrases", "--stack", "nope")
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert "nope" in done.err
