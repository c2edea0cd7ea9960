"""Building and deploying a checkout with the SAM CLI."""

import os
import shutil
import subprocess
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from lucy.local.errors import StackError

PACKAGE = "aws-sam-cli==1.170.0"


@dataclass(frozen=True)
class Sam:
    checkout: Path
    program: tuple[str, ...]

    @classmethod
    def find(cls) -> "Sam":
        folders = (Path.cwd(), *Path.cwd().parents)
        marks = ("template.yaml", "layers/shared/lucy")
        checkout = next((f for f in folders if all((f / mark).exists() for mark in marks)), None)
        if checkout is None:
            raise StackError("This is not a checkout of Lucy. Run it in one, or add --no-deploy.")
        # uv comes first because an installed SAM may be too old for the template.
        if uv := os.environ.get("UV") or shutil.which("uv"):
            return cls(checkout, (uv, "tool", "run", "--quiet", "--from", PACKAGE, "sam"))
        if sam := shutil.which("sam"):
            return cls(checkout, (sam,))
        raise StackError("Neither uv nor sam is installed. `make setup-aws` fetches both.")

    def deploy(
        self,
        stack: str,
        region: str,
        parameters: Mapping[str, str],
        *,
        asks: bool,
        withheld: Collection[str],
    ) -> None:
        """Build and deploy. A parameter that is not given keeps its deployed value."""
        environment = {name: v for name, v in os.environ.items() if name not in withheld}
        overrides = [f'{name}="{value}"' for name, value in parameters.items()]
        deploy = ["deploy", "--stack-name", stack, "--region", region]
        deploy += ["--no-fail-on-empty-changeset"]
        deploy += ["--confirm-changeset" if asks else "--no-confirm-changeset"]
        deploy += ["--parameter-overrides", *overrides] if overrides else []
        for words in (["build"], deploy):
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
