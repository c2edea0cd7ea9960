"""Opening a task: catch up on the thread, route the request and choose its prompt."""

from collections.abc import Iterable
from contextlib import suppress

from lucy import parallel
from lucy.agent.services import Services
from lucy.conversation import Message, Person, Remark
from lucy.pipeline.addressing import own_words
from lucy.pipeline.context import excerpt, local_time, write_out
from lucy.pipeline.prompt import as_data, build_system_prompt, module_text
from lucy.pipeline.router import classify_and_route
from lucy.pipeline.secrets import mask
from lucy.slack import history
from lucy.slack.client import SlackFailed
from lucy.store.records import Opened
from lucy.store.tasks import Tasks
from lucy.telemetry import log_failure

THREAD_CHARACTERS = 40_000
DM_EXCHANGES = 3
DM_CHARACTERS = 8_000


def brief(services: Services, tasks: Tasks, message: Message, asker: Person) -> Opened:
    earlier = [task.opened for task in tasks.values()]
    context, read_to = _catch_up(services, tasks, message, asker)
    now = local_time(services.clock.now(), asker.timezone)
    time = as_data("the asker's time", f"{now:%A %Y-%m-%d %H:%M} ({now.tzinfo})")

    depth = 2 * len(earlier) + (not message.is_top_level)
    choice = classify_and_route(own_words(message), depth, False, services.settings.provider.models)

    prompt = build_system_prompt(choice)
    digest = next((opened.prompt for opened in earlier if opened.prompt), "")
    loaded = {module for opened in earlier for module in opened.modules}
    modules = tuple(module for module in prompt.modules if module not in loaded)
    appended = modules if digest else modules[len(prompt.prefix_modules) :]
    return Opened(
        message=message,
        asker=asker,
        intent=choice.intent,
        tier=choice.tier,
        prompt=digest or services.prompts.save(prompt.prefix),
        modules=modules,
        instructions=module_text(appended),
        context="\n".join(filter(None, (context, time))),
        read_to=read_to,
    )


def _catch_up(services: Services, tasks: Tasks, message: Message, asker: Person) -> tuple[str, str]:
    """What she has not seen yet, as a data block, and how far the thread has now been read."""
    read_to = max((task.opened.read_to for task in tasks.values()), default="")
    try:
        if not message.is_top_level:
            found = history.replies(services.slack, message.thread, read_to, message.ts)
            unseen = (each for each in map(history.remark, found) if not _is_logged(each, tasks))
            about, text = "this thread", _write(services, unseen, THREAD_CHARACTERS, message, asker)
        elif message.is_dm:
            exchanges = history.recent_exchanges(services.slack, message.thread, DM_EXCHANGES)
            remarks = map(history.remark, exchanges)
            about, text = (
                "earlier in this DM",
                _write(services, remarks, DM_CHARACTERS, message, asker),
            )
        else:
            about = text = ""
    except SlackFailed as error:
        log_failure("Could not read the conversation", error)
        return as_data("this thread", "[earlier messages could not be read]"), read_to
    return text and as_data(about, text), message.ts


def _is_logged(remark: Remark, tasks: Tasks) -> bool:
    return remark.ts in tasks or remark.post_key.partition("/")[0] in tasks


def _write(
    services: Services, remarks: Iterable[Remark], characters: int, message: Message, asker: Person
) -> str:
    def name(user: str) -> tuple[str, str]:
        with suppress(SlackFailed):
            return user, services.people.person(user).name
        return user, "Someone"

    part = excerpt(remarks, characters)
    speakers = {remark.user for remark in part.remarks if not remark.bot_name}
    names = dict(parallel.each(name, speakers)) | {message.lucy or "-": "You"}
    return mask(write_out(part, names, asker.timezone), services.settings.secrets)
