from lucy.tools.tool import Tool

TOOLS: tuple[Tool, ...] = ()
