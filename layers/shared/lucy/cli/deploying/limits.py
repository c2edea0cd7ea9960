"""What of the stack fits an account's limits, which are small while the account is new."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lucy.local import template

SPARE = 2 + 2 + 1 + 1
"""The Lambdas that agents must leave: two for triage, two for dead letters, the refresh, Spaces."""
_DECLARED = template.read()["Parameters"]
FEWEST_AGENTS: int = _DECLARED["MaxConcurrentAgents"]["MinValue"]
MOST_AGENTS: int = _DECLARED["MaxConcurrentAgents"]["MaxValue"]
USUAL_AGENTS: int = _DECLARED["MaxConcurrentAgents"]["Default"]
MEMORY_SIZES: list[int] = _DECLARED["MaxMemory"]["AllowedValues"]
# No API gives the cap on memory. Only a refusal does.
_REFUSAL = re.compile(r"MemorySize'? value failed to satisfy constraint\D+(\d+)")


@dataclass(frozen=True)
class Size:
    agents: int
    memory: int
    has_sandbox: bool
    has_search: bool = False

    @classmethod
    def of(cls, parameters: Mapping[str, str]) -> "Size":
        every = {name: each["Default"] for name, each in _DECLARED.items()} | dict(parameters)
        agents, memory = int(every["MaxConcurrentAgents"]), int(every["MaxMemory"])
        return cls(agents, memory, every["Sandbox"] == "true", every["Knowledge"] == "true")

    @property
    def _each_agent(self) -> int:
        # An agent runs one command or one search at a time.
        return 2 if self.has_sandbox or self.has_search else 1

    def concurrency_for(self, agents: int) -> int:
        return SPARE + agents * self._each_agent

    def agents_within(self, concurrency: int) -> int:
        return max(FEWEST_AGENTS, min(self.agents, (concurrency - SPARE) // self._each_agent))

    def memory_after(self, failures: Iterable[str]) -> int:
        """The memory to try after a deploy that failed so."""
        most = min([self.memory, *memory_caps(failures)])
        return max((size for size in MEMORY_SIZES if size <= most), default=self.memory)


def memory_caps(failures: Iterable[str]) -> list[int]:
    return [int(found[1]) for each in failures if (found := _REFUSAL.search(each))]


def advice(size: Size, concurrency: int | None) -> list[str]:
    """Which limits hold a stack of this size back, and how to lift each."""
    lines, wanted = [], max(size.agents, USUAL_AGENTS)
    if concurrency is not None and concurrency < size.concurrency_for(wanted):
        is_crowded = concurrency < size.concurrency_for(size.agents)
        risk = ", and may then be too busy to answer Slack" if is_crowded else ""
        lines.append(
            f"This account runs {concurrency} Lambdas at once. She works on up to {size.agents} "
            f"threads at a time{risk}. In Service Quotas, raise AWS Lambda's Concurrent executions "
            f"(L-B99A9384) to 1,000, then run `lucy setup --agents {wanted}`."
        )
    if size.memory < (usual := max(MEMORY_SIZES)):
        lines.append(
            f"Her functions are held to {size.memory} MB, so she starts and computes more slowly. "
            "A new account's cap on Lambda's memory lifts with use, or through AWS Support. "
            f"Then run `lucy setup --memory {usual}`."
        )
    return lines
