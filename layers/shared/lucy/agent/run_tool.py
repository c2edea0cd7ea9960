"""Running one call, and naming its outcome."""

from typing import Any

from lucy.agent.outage import is_outage
from lucy.provenance import Provenance
from lucy.question import Asks, TurnedDown
from lucy.session.records import UNKNOWN, CallOutcome
from lucy.telemetry import log_failure
from lucy.tools.tool import OutcomeUnknown, Result, Tool, ToolContext, ToolFailed


def run_tool(tool: Tool, arguments: Any, context: ToolContext) -> tuple[CallOutcome, Result]:
    """A read that goes wrong has failed. Of a write that is certain only if the tool says so."""
    try:
        result = tool.run(arguments, context)
    except ToolFailed as error:
        provenance = Provenance(error.origin or tool.origin)
        # A call that goes on after a question may have done something before it asked.
        is_under_way = context.answered and not context.answered[0].was_refused
        outcome: CallOutcome = "erred" if is_under_way and tool.risk != "read" else "failed"
        return outcome, Result(f"Failed: {error}", provenance=provenance)
    except Asks:
        raise
    except TurnedDown as said:
        text = f"The app's question to the asker was declined or not answered. It then said: {said}"
        return "failed" if tool.risk == "read" else "unfinished", Result(text)
    except Exception as error:  # No tool may take its thread down.
        if tool.is_resumable and is_outage(error):
            raise
        log_failure(f"Tool {tool.name} broke off", error)
        why = str(error) if isinstance(error, OutcomeUnknown) else "The tool broke off."
        if tool.risk == "read":
            return "failed", Result(f"Failed: {why}")
        return "unknown", Result(f"{UNKNOWN} {why}")
    result = Result(result) if isinstance(result, str) else result
    if not result.is_error:
        return "done", result
    if tool.risk == "read":
        return "failed", Result(f"Failed: {result.text}", provenance=result.provenance)
    return "erred", Result(f"Error: {result.text}", provenance=result.provenance)
