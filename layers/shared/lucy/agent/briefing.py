"""Opening a task: catch up on the thread, route the request and choose its prompt."""

from lucy.agent.catching_up import CatchUp
from lucy.agent.services import Services
from lucy.conversation import Message, Person
from lucy.pipeline.addressing import own_words, reach_of
from lucy.pipeline.context import local_time
from lucy.pipeline.prompt import as_data, build_system_prompt, module_text
from lucy.pipeline.router import classify_and_route
from lucy.store.records import Opened
from lucy.store.tasks import Tasks


def brief(services: Services, tasks: Tasks, message: Message, asker: Person) -> Opened:
    earlier = [task.opened for task in tasks.values()]
    context, read_to = CatchUp(services, tasks, message, asker).read()
    now = local_time(services.clock.now(), asker.timezone)
    time = as_data("the asker's time", f"{now:%A %Y-%m-%d %H:%M} ({now.tzinfo})")

    depth = 2 * len(earlier) + (not message.is_top_level)
    used_tools = bool(tasks) and bool([*tasks.values()][-1].calls)
    models = services.settings.provider.models
    choice = classify_and_route(own_words(message), depth, used_tools, models)

    prompt = build_system_prompt(choice)
    digest = next((opened.prompt for opened in earlier if opened.prompt), "")
    loaded = {*tasks.boundary[1].modules, *(module for each in earlier for module in each.modules)}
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
        reach=reach_of(message, asker, services.settings),
    )
