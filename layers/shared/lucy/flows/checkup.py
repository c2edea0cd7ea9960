"""The agent's part in `lucy doctor`: try Slack, the model and the sandbox with its own role.

It posts nothing, and is nobody's request. The workspace pays for its one call of the model.
"""

from collections.abc import Callable
from dataclasses import replace

from lucy.budget import CapReached, side_request
from lucy.clients.sandbox import LINK_SECONDS, PROGRAMS, Links, SandboxFailed
from lucy.conversation import Thread
from lucy.llm import CALL_SECONDS, ModelFailed
from lucy.services import Services
from lucy.store import checkups
from lucy.store.checkups import Finding, Step
from lucy.store.workspace import Kept
from lucy.telemetry import facts_of, log_failure

COMMAND_SECONDS = 150
_COMMAND = """for p in {}; do type -P $p >/dev/null || echo $p; done
python3 -c 'import pandas' 2>/dev/null || echo pandas
python3 -c 'print(6 * int(input()))' <given >made"""


def check_up(services: Services, name: str) -> None:
    if not checkups.note(services.table, name, "agent", Finding(True, "It took the message.")):
        return  # So a request that is replayed spends nothing.
    steps: dict[Step, Callable[[Services], Finding]] = {
        "slack": _slack,
        "model": _model,
        "sandbox": _sandbox,
    }
    for step, attempt in steps.items():
        try:
            finding = attempt(services)
        except Exception as error:  # noqa: BLE001  Whatever it was, the doctor is waiting to hear.
            log_failure(f"The checkup's {step} step failed", error)
            finding = Finding(False, _told(error))
        checkups.note(services.table, name, step, finding)


def _slack(services: Services) -> Finding:
    team = services.hasty.slack.call("auth.test")["team_id"]
    return Finding(True, f"The agent is signed in to {team}.")


def _model(services: Services) -> Finding:
    request = replace(side_request("checkup", "A message from `lucy doctor`."), tier="default")
    answer = services.budget.complete(request, services.clock.now() + CALL_SECONDS)
    return Finding(True, f"{answer.model} answered the agent.")


def _sandbox(services: Services) -> Finding:
    if not services.settings.sandbox_function:
        return Finding(True, "It is turned off.")
    tenant, deadline = Thread("lucy", "doctor", "0"), services.clock.now() + COMMAND_SECONDS
    # In no thread's list, and the next refresh deletes them.
    given, made = (Kept.new("doctor", int(deadline)).key() for _ in range(2))
    objects = services.objects
    objects.put(given, b"7")
    links = Links(
        {"given": objects.link_to_get(given, LINK_SECONDS)},
        [objects.link_to_put(made, LINK_SECONDS)],
    )
    command = _COMMAND.format(" ".join(PROGRAMS))
    report, files = services.sandbox.run(tenant, command, links, deadline)
    ending, *lines = report.strip().splitlines()
    if ending != "Exit status 0." or not files or objects.get(made) != b"42\n":
        return Finding(False, " ".join([ending, *lines])[:500])
    lacks = f" Unlike the local one, it lacks {', '.join(lines)}." if lines else ""
    return Finding(True, f"It ran a command on a file.{lacks}")


def _told(error: Exception) -> str:
    """What may be said of an error: no more than a log would hold."""
    if isinstance(error, ModelFailed):
        return f"{error.model}: {error.fault.name.replace('_', ' ')}. {error.cause}".strip()
    ours = str(error) if isinstance(error, CapReached | SandboxFailed) else type(error).__name__
    return " ".join([ours, *(str(fact) for fact in facts_of(error).values() if fact)])
