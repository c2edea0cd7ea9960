"""Who is an admin, and who is in a pilot."""

import pytest

from lucy.config import ConfigError
from lucy.flows.admin.orders import NOT_AN_ADMIN, USAGE
from lucy.local.slack import forms
from lucy.store import controls
from world.admin import at_home, slash

ORDERS = ("pause", "resume", "spend", "log", "export", "cap 1", "instructions hush", "routines")


def test_nobody_else_gives_an_order_or_sees_a_report(office, ada):
    outsider = office.slack.add_person("Oz", team="T0OTHER")
    guest = office.slack.add_person("Gil", is_guest=True)
    office.configure(LUCY_ADMINS=guest.id)
    for person in (office.ann, guest, office.slack.change(outsider, is_admin=True)):
        assert {slash(office, f"admin {each}", person) for each in ORDERS} == {NOT_AN_ADMIN}
        assert not office.in_dm(person)
    assert not office.stored()
    assert "For admins" not in at_home(office)


def test_a_setting_names_more_admins_by_person_or_group(office, ada):
    group = office.slack.set_group("it", office.bob)
    office.configure(LUCY_ADMINS=f"{office.ann.id},{group.id}")
    assert {slash(office, "admin", each) for each in (ada, office.ann, office.bob)} == {USAGE}


def test_a_page_left_open_is_no_use_to_a_former_admin(office, ada):
    at_home(office, "admin show", by=ada)
    page = office.slack.home_of(ada)
    office.slack.change(ada, is_admin=False)
    office.clock.time += 601
    office.deliver(forms.home_choice(ada, page, "admin pause"))
    office.work()
    assert (controls.is_paused(office.table), len(office.calls("views.publish"))) == (False, 2)


@pytest.mark.parametrize("text", ["hi", "sort out the tickets"])
@pytest.mark.parametrize("named", ["person", "group", "channel"])
def test_a_pilot_answers_only_whom_or_where_it_names(office, named, text):
    elsewhere = office.slack.add_channel("elsewhere")
    ids = {
        "person": office.ann.id,
        "group": office.slack.set_group("pilot", office.ann).id,
        "channel": office.channel.id,
    }
    office.configure(LUCY_PILOT=ids[named])
    assert not office.replies(office.ask(text, elsewhere, by=office.bob))
    assert "pilot" in office.whispers()[0][1]
    assert not office.model.asked
    assert office.replies(office.ask(text))


@pytest.mark.parametrize("name", ["LUCY_PILOT", "LUCY_ADMINS"])
def test_a_name_in_place_of_an_id_is_refused(office, name):
    with pytest.raises(ConfigError, match=name):
        office.configure(**{name: "@finance"})
