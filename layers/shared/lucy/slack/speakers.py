"""Messages that were read back, with the names that people see where Slack gave only an id."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from lucy import parallel
from lucy.conversation import Remark
from lucy.slack.client import Slack, SlackFailed
from lucy.slack.files import looked_up
from lucy.slack.people import Directory
from lucy.slack.text import with_handles


def named(
    remarks: Sequence[Remark], people: Directory, slack: Slack
) -> tuple[list[Remark], dict[str, str]]:
    """The remarks with their groups and files named, and the name of each person who spoke."""

    def as_a_person(user: str) -> str:
        with suppress(SlackFailed):
            return user if people.is_a_person(user) else ""
        return ""

    through_apps = {each.user for each in remarks if each.bot_name and not each.is_hers} - {""}
    persons = set(parallel.each(as_a_person, through_apps)) - {""}
    handles = people.groups.handles_in("\n".join(each.text for each in remarks))
    stubs = [file for each in remarks for file in each.files if file.form == "stub"]
    whole = {stub.id: file for stub, file in zip(stubs, looked_up(stubs, slack), strict=True)}

    def seen(remark: Remark) -> Remark:
        text = with_handles(remark.text, handles)
        for stub in (file for file in remark.files if file.form == "stub"):
            text = text.replace(f"[file: {stub.name}]", f"[file: {whole[stub.id].name}]")
        bot_name = "" if remark.user in persons else remark.bot_name
        return replace(remark, text=text, bot_name=bot_name)

    found = list(map(seen, remarks))
    return found, people.names(each.user for each in found if not each.bot_name)
