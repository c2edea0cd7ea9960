"""Opening a task: admit the asker, read the thread, route the request and choose its prompt."""

from collections.abc import Collection, Mapping
from concurrent.futures import wait
from dataclasses import replace

from lucy import parallel
from lucy.access import Access, is_admitted, is_others, standing
from lucy.agent.attachments import attached_to
from lucy.agent.choose_tone import choose_tone, read_person
from lucy.agent.offer_facts import offer_facts
from lucy.agent.place import described, look_around
from lucy.agent.scheduled_runs import last_check, note_departure, note_run, put_back
from lucy.agent.thread_history import ThreadHistory, may_follow_others
from lucy.budget import side_call
from lucy.conversation import Person, Request, ScheduledRun, has_files, is_quiet
from lucy.pipeline.addressing import own_words
from lucy.pipeline.answers import json_object
from lucy.pipeline.assessment import Assessment, assess, second_opinion
from lucy.pipeline.context import local_time
from lucy.pipeline.prompt import build_system_prompt
from lucy.pipeline.recall import provenance_of_facts
from lucy.provenance import OURS, Provenance, hashes_in, merged
from lucy.services import Services
from lucy.session.records import Attachments, Opened
from lucy.session.tasks import Task, Tasks
from lucy.store import controls, floors, rosters, trends
from lucy.store.facts import Search
from lucy.store.knowledge import read as read_catalogue
from lucy.store.table import ReadAhead, Table
from lucy.store.tone import keys_of as keys_of_tone
from lucy.telemetry import count
from lucy.tone.signals import Signal, detect_signal, with_second_opinion
from lucy.tone.styles import without_directive
from lucy.tools.knowledge import searchable
from lucy.tools.skills import saved_rivals
from lucy.tools.toolbox import Toolbox, prompt_blocks, servers_for

SECOND_OPINION_SECONDS = 3
NOT_YET = "For now I only work with a pilot group, or in its channels. An admin can add you."
NOT_ADMITTED = "I can only work with full members of this workspace here. An admin can change that."


def admit(services: Services, request: Request) -> Person | None:
    """The sender, if she may work with them. Someone who is refused is told so privately."""
    people = services.people
    is_our_team = parallel.start_if(not people.team, people.is_our_team, request.team)
    person = people.person(request.user)
    if not is_our_team.result():
        count("ForeignEvents")
        return None
    if services.presence.admits(request, person):
        return person
    if isinstance(request, ScheduledRun) and person.has_left:
        put_back(services, request, person)
        note_departure(services, person.id)
    elif isinstance(request, ScheduledRun):
        note_run(services, request, trouble="I may no longer work with you there.")
    else:
        # Without the floor, what they go on to say in the thread draws no further notice.
        floors.end(services.table, request)
        is_welcome_later = is_admitted(request, person, services.settings)
        services.delivery.whisper(request, NOT_YET if is_welcome_later else NOT_ADMITTED)
    return None


def read_ahead(services: Services, request: Request, search: Search) -> Table:
    """The table, with all that an opening looks up by key in one request."""
    if request.is_dm:
        of_place = [trends.OPTED_IN.key(name=request.user)]
    else:
        of_place = [rosters.key_of(request.thread), controls.RULES.key(name=request.channel)]
    return ReadAhead(services.table, [*of_place, *keys_of_tone(request), *search.terms])


def opening_record(
    services: Services, ahead: Table, search: Search, tasks: Tasks, request: Request, asker: Person
) -> Opened | None:
    """All that the model is first shown for a request. The reads for it run side by side.

    None if the asker can no longer read the place.
    """
    has_a_past = request.is_dm or may_follow_others(request)
    history = parallel.start_if(has_a_past, ThreadHistory(services, tasks, request, asker).read)
    channel = None if request.is_dm else parallel.start(services.people.channel, request.channel)
    attachments = parallel.start_if(has_files(request), attached_to, services, request)
    has_search = services.settings.search_function
    catalogue = parallel.start(read_catalogue, services.table) if has_search else None
    if (granted := replace(services.presence, table=ahead).access(request, asker)) is None:
        wait([history])  # It may write to the inbox,
        wait([attachments])  # and this to the workspace.
        return None
    usable = searchable(services, catalogue.result(), request, granted) if catalogue else []
    account = tasks.account_in_view_of(request.user)
    granted = replace(granted, account=account, collections=tuple(each.name for each in usable))
    earlier = list(tasks.values())
    tools = next((task.opened.tools for task in earlier if task.opened.tools), "")
    listing = (
        None
        if tools
        else parallel.start_if(granted.servers, list_tools, services, request, granted)
    )
    opens_a_dm = request.is_dm and request.is_top_level and not earlier
    known = read_person(services, ahead, request, opens_a_dm=opens_a_dm)
    depth = 2 * len(earlier) + (0 if request.is_top_level else 1)
    at_work = bool(earlier and earlier[-1].calls)
    assessment, signal = _assess(services, request, depth, at_work)
    tone = choose_tone(services, request, known, signal)
    offer = offer_facts(services, ahead, search, tasks, request, granted)
    access = offer.access

    choice, words, blocks = assessment.choice, own_words(request), prompt_blocks(services.settings)
    saved, library = saved_rivals(services, request, access), services.library
    prompt = build_system_prompt(choice, words, services.settings, library, access, blocks, saved)
    digest = next((task.opened.prompt for task in earlier if task.opened.prompt), "")
    earlier = tasks.shown_to(request)
    in_session = {*tasks.boundary[1].modules, *(m for task in earlier for m in task.opened.modules)}
    modules = _new({**prompt.prefix, **prompt.modules}, in_session)
    knowledge = _new(prompt.knowledge, _known(earlier, access))

    heard, attached = history.result(), attachments.result()
    context, of_context = last_check(services, request, access)
    taught = Provenance(OURS, hashes_in(_joined(prompt.knowledge)))
    around = look_around(ahead, request, channel)
    place, of_place = described(around, request, access, services.settings.secrets)
    of_facts = provenance_of_facts(offer.facts)
    own = merged([of_message(request, attached), of_facts, of_context, taught, of_place])
    now = local_time(services.clock.now(), asker.timezone)
    return Opened(
        message=request,
        asker=asker,
        intent=choice.intent,
        tier=choice.tier,
        needs=assessment.needs.needs,
        may_have_parts=assessment.may_have_parts and not is_quiet(request),
        style=tone.style,
        tone=tone.note,
        is_spoken=tone.is_spoken,
        at_work=at_work,
        depth=depth,
        prompt=digest or services.prompts.save(_joined(prompt.prefix)),
        tools=listing.result() if listing else tools,
        modules=tuple(modules),
        instructions=_joined(modules if digest else prompt.modules),
        known=tuple(knowledge),
        knowledge=_joined(knowledge),
        heard=heard.quotes,
        notes=offer.quotes,
        context=context,
        place=place,
        is_public=around.is_public,
        standing_instructions=around.instructions,
        provenance=merged([own, heard.provenance]),
        others_since=0 if is_others(own.origin, asker.id) else heard.others_since,
        has_outsiders=access.scope == "channel"
        and standing(request, asker, services.settings) == "member",
        time=f"{now:%a %Y-%m-%d %H:%M} {now.tzinfo}",
        read_to=heard.read_to,
        in_doubt=heard.in_doubt,
        access=access,
        attachments=attached,
    )


def of_message(message: Request, attached: Attachments) -> Provenance:
    """The provenance of a message with its files."""
    return merged([message.provenance, Provenance(OURS, hashes_in(attached.text))])


def list_tools(services: Services, request: Request, access: Access) -> str:
    """Choose a thread's tools for whoever opens it, and return the hash of the list."""
    servers = servers_for(request, access, services.settings)
    # Others may join a channel's thread, and a server kept for some people is not shown to them.
    shown = [each for each in servers if request.is_dm or not each.people]
    shared = services.catalog.tools([each for each in shown if not each.oauth])
    toolbox = Toolbox(request, access, services.settings, {s.name: [] for s in shown} | shared)
    return services.prompts.save_tools(toolbox.short_list())


def _assess(
    services: Services, request: Request, depth: int, at_work: bool
) -> tuple[Assessment, Signal]:
    """The route and the mood, by rules. One side call settles all that the rules are unsure of."""
    settings, words = services.settings, without_directive(own_words(request))
    assessment = assess(words, depth, at_work, settings.provider.models, services.examples.get())
    signal = detect_signal(words) if settings.has_signals else Signal()
    if isinstance(request, ScheduledRun) or not (assessment.is_unsure or signal.is_ambiguous):
        return assessment, signal
    asked = side_call(services.budget, request, "triage", words[:2_000], SECOND_OPINION_SECONDS)
    answer = json_object(asked)
    assessment = second_opinion(assessment, answer) if assessment.is_unsure else assessment
    return assessment, with_second_opinion(signal, answer.get("signal"))


def _known(earlier: list[Task], access: Access) -> set[str]:
    """The knowledge that the new task will find in the transcript already."""
    shown = (t for t in earlier if access.covers(t.opened.access) and not t.was_refused)
    return {name for task in shown for name in task.opened.known}


def _new(parts: Mapping[str, str], present: Collection[str]) -> dict[str, str]:
    return {name: text for name, text in parts.items() if name not in present}


def _joined(parts: Mapping[str, str]) -> str:
    return "\n\n".join(parts.values())
