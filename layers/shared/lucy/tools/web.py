from lucy.tools.tool import Tool

TOOLS: tuple[Tool, ...] = ()


def offered(settings: object) -> list[Tool]:
    return []
