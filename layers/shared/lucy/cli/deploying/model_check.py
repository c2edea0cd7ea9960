"""Trying a model as the agent would use it."""

from dataclasses import replace
from functools import partial
from typing import Any

from lucy import config
from lucy.access import access_of
from lucy.cli.deploying.checks import Unwell, how_to_set
from lucy.cli.terminal.mrkdwn import harmless
from lucy.clients import mcp_catalog, mcp_client
from lucy.clients.mcp_catalog import ServerTool
from lucy.clock import Clock
from lucy.config import Provider, Settings
from lucy.config.servers import Server
from lucy.conversation import Person, Words
from lucy.dialogue import Returned, Said, Step
from lucy.llm import CALL_SECONDS, ModelFailed, ModelRequest, Models
from lucy.llm.bedrock import CONFIG
from lucy.pipeline import faults
from lucy.pipeline.prompt import build_system_prompt, library
from lucy.pipeline.router import classify_and_route
from lucy.text.data import as_data
from lucy.tools.toolbox import Toolbox, prompt_blocks

_QUESTION = "What's on my to-do list?"


def first_step(settings: Settings) -> ModelRequest:
    """Her real prompt and tools, as for a member who may use every server."""
    message = Words("T", "D", "1", "1", "U", 0, _QUESTION, is_dm=True)
    access = access_of(message, Person("U", "Admin"), settings, has_outsiders=False)
    route = classify_and_route(_QUESTION)
    prompt = build_system_prompt(route, "", settings, library(), access, prompt_blocks(settings))
    connected = {each.name: _tools_of(each, settings) for each in settings.servers}
    return ModelRequest(
        "default",
        "\n\n".join(prompt.prefix.values()),
        [Said(as_data("sender", "Admin")), Said(_QUESTION)],
        settings.max_output_tokens,
        Toolbox(message, access, settings, connected).short_list(),
        attempts=1,
        session="lucy-doctor",
    )


def try_model(settings: Settings, request: ModelRequest, name: str, aws_session: Any) -> str:
    """Run two steps, since reasoning goes back in the second. The call is answered, not run."""
    provider, clock = settings.provider, Clock()
    tiers = ", ".join(tier for tier, each in provider.models.items() if each == name)
    serves = f"It serves: {tiers or 'fallback'}."
    alone = {"default": name}  # A fallback would hide the failure.
    provider = replace(provider, models=alone, fallbacks=alone)
    models = Models(provider, clock, settings.secrets, partial(aws_session.client, config=CONFIG))
    try:
        step = models.complete(request, clock.now() + CALL_SECONDS)
        if not step.calls:
            raise Unwell(
                f"Asked for something that takes a tool, it called none. {serves}",
                "Choose a model that calls tools, or turn tool calling on at your server.",
            )
        calls = tuple(
            replace(call, id=call.id or f"call_{n}", arguments=call.arguments or "{}")
            for n, call in enumerate(step.calls)
        )
        results = (Returned(call.id, "Water the plants.") for call in calls)
        parts = [*request.parts, Step(step.text, calls, step.reasoning), *results]
        models.complete(replace(request, parts=parts), clock.now() + CALL_SECONDS)
    except ModelFailed as failure:
        status = f" (HTTP {failure.code})" if failure.code else ""
        fault = failure.fault.name.replace("_", " ").capitalize()
        cause = f" The cause: {harmless(failure.cause)}" if failure.cause else ""
        remedy = _remedy(provider, failure.fault, is_fallback=not tiers)
        raise Unwell(f"{fault}{status}. {serves}{cause}", remedy) from None
    return f"It calls a tool and takes the result. {serves}"


def _tools_of(server: Server, settings: Settings) -> list[ServerTool]:
    try:
        return mcp_catalog.tools_of(server, mcp_catalog.listing(server, settings.secrets))
    except mcp_client.ServerFailed:  # The server's own check tells of it.
        return []


def _remedy(provider: Provider, fault: faults.Fault, *, is_fallback: bool) -> str:
    if fault in (faults.NO_ACCESS, faults.NOT_ALLOWED):
        if provider.api == "bedrock":
            return (
                "Allow your role bedrock:InvokeModelWithResponseStream, and open the model to "
                "this account in the Bedrock console. docs/models.md has the steps."
            )
        key = "OPENROUTER_API_KEY" if provider.url == config.OPENROUTER_URL else "OPENAI_API_KEY"
        return f"Add credit, or run {how_to_set(key)}."
    if fault.is_passing:
        return "Check the provider's URL and status, and try again."
    choose = how_to_set("LUCY_MODEL_FALLBACK=ID" if is_fallback else "LUCY_MODEL_<TIER>=ID")
    return f"Check the id and your access to it, or choose another model with {choose}."
