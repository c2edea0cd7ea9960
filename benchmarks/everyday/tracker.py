"""The ticket tracker that the requests speak of."""

from benchmarks.rig.mcp import DESTROYS, READS, WRITES, McpServer, listed
from lucy.local.slack.records import Json
from lucy.text.terms import terms

_TOOLS = (
    listed("search_tickets", "Search the tickets.", "query", READS),
    listed("get_ticket", "Get a ticket by its key.", "key", READS),
    listed("create_ticket", "Create a ticket.", "title", WRITES),
    listed("delete_ticket", "Delete a ticket.", "key", DESTROYS),
)
_TICKETS = {
    "OPS-7": '"VPN drops every hour", open, owner Marta',
    "OPS-12": '"Renew the TLS certificate", open, owner Jonas',
    "OPS-15": '"Laptop order for the new designer", closed, owner Priya',
    "OPS-21": '"Billing export times out", open, owner Tomasz',
}


class Tracker(McpServer):
    def __init__(self) -> None:
        self.created: list[str] = []
        self.deleted: list[str] = []
        super().__init__(_TOOLS, self._serve_tool)

    def _serve_tool(self, tool: str, arguments: Json) -> str:
        [given] = arguments.values()
        if tool == "create_ticket":
            self.created.append(given)
            return f"Created OPS-{21 + len(self.created)}."
        if tool == "delete_ticket":
            self.deleted.append(given)
            return "Deleted."
        lines = [f"{key}: {about}" for key, about in _TICKETS.items()]
        if tool == "get_ticket" or given.upper() in _TICKETS:
            found = [line for line in lines if line.startswith(f"{given.upper()}:")]
        else:
            found = [line for line in lines if set(terms(given)) & set(terms(line))]
        return "\n".join(found) or "No ticket matches."
