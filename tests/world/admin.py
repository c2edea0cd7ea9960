"""`/lucy` and the Home tab, as people use them."""

import json

from lucy.local.slack import events, forms


def slash(office, text, by=None, place=None):
    """Type `/lucy` and this, let the workers finish, and return the private answer."""
    office.clock.time += 1
    form = forms.command(by or office.ann, (place or office.channel).id, text)
    response = office.run_triage(office.request(form))
    assert response["statusCode"] == 200
    office.work()
    return response["body"]


def at_home(office, *values, by=None):
    """Open the Home tab, use these controls in turn, and return all that it then says."""
    person = by or office.ann
    assert office.deliver(events.home_opened(person, office.dm)) == 200
    office.work()
    for value in values:
        office.clock.time += 1
        assert office.deliver(forms.home_choice(person, office.slack.home_of(person), value)) == 200
        office.work()
    return json.dumps(office.slack.home_of(person), ensure_ascii=False)


def make_admin(office, name="Ada"):
    return office.slack.change(office.slack.add_person(name), is_admin=True)
