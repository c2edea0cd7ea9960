"""Building and deploying a checkout with the SAM CLI."""

import os
import shutil
import subprocess
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from lucy.cli.place import find_checkout
from lucy.local.errors import StackError

PACKAGE = "aws-sam-cli==1.170.0"


@dataclass(frozen=True)
class Sam:
    checkout: Path
    program: tuple[str, ...]
    asks: bool = False
    """Whether a person confirms the change set."""
    withheld: Collection[str] = ()
    """The variables that SAM and the build do not get."""

    @classmethod
    def find(cls) -> "Sam":
        if (checkout := find_checkout()) is None:
            raise StackError("This is not a checkout of Lucy. Run it in one, or add --no-deploy.")
        # uv comes first because an installed SAM may be too old for the template.
        if uv := os.environ.get("UV") or shutil.which("uv"):
            return cls(checkout, (uv, "tool", "run", "--quiet", "--from", PACKAGE, "sam"))
        if sam := shutil.which("sam"):
            return cls(checkout, (sam,))
        raise StackError("Neither uv nor sam is installed. `make setup-aws` fetches both.")

    def build(self) -> None:
        self._run("build")

    def deploy(self, stack: str, region: str, parameters: Mapping[str, str]) -> None:
        """Deploy what was built. A parameter that is not given keeps its deployed value."""
        overrides = [f'{name}="{value}"' for name, value in parameters.items()]
        self._run(
            *("deploy", "--stack-name", stack, "--region", region, "--no-fail-on-empty-changeset"),
            "--confirm-changeset" if self.asks else "--no-confirm-changeset",
            *(["--parameter-overrides", *overrides] if overrides else []),
        )

    def _run(self, *words: str) -> None:
        environment = {name: v for name, v in os.environ.items() if name not in self.withheld}
        sys.stdout.flush()  # In a pipe, our lines would otherwise come after SAM's.
        ran = subprocess.run(
            [*self.program, *words],
            cwd=self.checkout,
            env={"SAM_CLI_TELEMETRY": "0", **environment},
            check=False,
        )
        if ran.returncode:
            raise StackError(
                f"`sam {words[0]}` failed, as it says above. "
                "What was stored is kept: mend the cause and run setup again."
            )
