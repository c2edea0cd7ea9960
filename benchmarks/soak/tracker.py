"""An MCP server with one tool that writes, and a record of every time it ran."""

from benchmarks.rig.mcp import WRITES, McpServer, listed
from lucy.local.slack.records import Json


class Tracker(McpServer):
    def __init__(self) -> None:
        self.titles: list[str] = []
        super().__init__([listed("create_ticket", "File a ticket.", "title", WRITES)], self._file)

    def _file(self, _tool: str, arguments: Json) -> str:
        self.titles.append(arguments["title"])
        return "Filed."
