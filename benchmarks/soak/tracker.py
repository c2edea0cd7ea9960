"""An MCP server with one tool that writes, and a record of every time it ran."""

from werkzeug.wrappers import Request, Response

from benchmarks.rig.mcp import WRITES, McpServer, listed
from benchmarks.soak.faults import Faults
from lucy.local.slack.records import Json

FILED = "Filed."


class Tracker(McpServer):
    def __init__(self, faults: Faults) -> None:
        self.titles: list[str] = []
        self._faults = faults
        super().__init__([listed("create_ticket", "File a ticket.", "title", WRITES)], self._file)

    def _file(self, _tool: str, arguments: Json) -> str:
        self.titles.append(arguments["title"])
        return FILED

    def _answer(self, request: Request) -> Response:
        response = super()._answer(request)
        if FILED.encode() in response.data and self._faults.strikes("tool answers garbled"):
            response.data = response.data[:30]
        return response
