"""Running a command in the sandbox function, and putting what comes back into words."""

import hashlib
import json
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlsplit

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lucy.clock import Clock
from lucy.conversation import Json, Thread

COMMAND_SECONDS = 600
ANSWER_SECONDS = 650
"""How long to wait for the function's answer: just past its own timeout."""
WAKING_SECONDS = 120
RETRY_SECONDS = 5
OUTPUT_BYTES = 48 * 1024
"""With the remarks on its files it fits a result. A longer output is kept as a file too."""
FILE_BYTES = 200 * 2**20
MOST_FILES_BACK = 10
"""The limits on what comes back from the top of the folder, and again from work/."""
RETURN_RULE = (
    "Only plain, non-empty files come back, from the top of the folder and from work/: "
    f"{MOST_FILES_BACK} at most from each, and {FILE_BYTES // 2**20} MB."
)
LINK_SECONDS = WAKING_SECONDS + ANSWER_SECONDS
PROGRAMS = """
bash sh awk grep egrep sed
[ base32 base64 basename cat chmod cksum comm cp csplit cut date dd df dirname du echo env expand
expr factor false fmt fold head id join ln ls md5sum mkdir mkfifo mktemp mv nl nohup nproc numfmt
od paste pr printenv printf pwd readlink realpath rm rmdir seq sha1sum sha256sum sha512sum shuf
sleep sort split stat sum tac tail tee test timeout touch tr true truncate tsort uname unexpand
uniq wc yes
""".split()  # noqa: SIM905
"""What Lambda's image has besides Python: bash, gawk, grep, sed and coreutils.

The local sandbox has these alone, and `lucy doctor` looks for them in the deployed one.
"""
# With each of these the command has not started. An idle function loses its network interface.
_NOT_YET = (
    "ResourceNotReadyException",
    "ResourceConflictException",
    "TooManyRequestsException",
    "ENINotReadyException",
    "EC2ThrottledException",
    "CodeArtifactUserPendingException",
)


class SandboxFailed(Exception):
    """The sandbox gave no result. The message names the cause."""


class Unreachable(SandboxFailed):
    """No result came, and a later try may work."""


class _Answer(BaseModel):
    """The command runs as the same user as the code that answers, so this is not trusted."""

    model_config = ConfigDict(defer_build=True)

    status: int | None
    output: str = Field(max_length=OUTPUT_BYTES)
    size: int
    files: list[Annotated[str, Field(pattern=r"^(work/)?[^/\x00-\x1f.][^/\x00-\x1f]{0,254}$")]]
    """The names of what it made, in the order of the links that it was given for them."""
    left: list[str]

    def report(self, seconds: int) -> str:
        ending = f"Exit status {self.status}."
        lines = [f"Killed after {seconds} seconds." if self.status is None else ending]
        if self.size > OUTPUT_BYTES:
            kept = "all of it" if self.size <= FILE_BYTES else f"{FILE_BYTES // 2**20} MB of it"
            lines.append(f"[cut: the output had {self.size:,} bytes. work/output.txt has {kept}]")
        if self.left:
            lines.append(f"[Not returned: {', '.join(self.left)[:2_000]}. {RETURN_RULE}]")
        return "\n".join([*lines, self.output])


@dataclass(frozen=True)
class Links:
    """All that a command can reach: presigned links, to fetch each file by and to put new ones."""

    files: Mapping[str, str]
    slots: Sequence[str]

    def payload(self) -> Json:
        try:
            address = socket.gethostbyname(urlsplit(self.slots[0]).hostname or "")
        except OSError as error:
            raise Unreachable("The workspace's address could not be looked up.") from error
        return {"files": self.files, "links": self.slots, "address": address}


@dataclass(frozen=True)
class Sandbox:
    client: Any
    """A Lambda client with the SDK's retries off, since a retry would run the command again."""
    function: str
    clock: Clock

    def run(
        self, thread: Thread, command: str, links: Links, deadline: float
    ) -> tuple[str, list[str]]:
        """What came of the command, and the names of the files that it put in the slots."""
        give_up = self.clock.now() + WAKING_SECONDS
        while True:
            seconds = max(1, min(COMMAND_SECONDS, int(deadline - self.clock.now())))
            given = {"command": command, "seconds": seconds, "name": _name(thread, command)}
            payload = json.dumps(given | links.payload())
            try:
                response = self.client.invoke(
                    FunctionName=self.function, TenantId=thread.key, Payload=payload
                )
            except ClientError as error:
                if error.response["Error"]["Code"] not in _NOT_YET:
                    raise Unreachable("The sandbox could not be reached.") from error
                if self.clock.now() >= min(give_up, deadline):
                    raise Unreachable("The sandbox is still waking up or busy.") from error
                self.clock.sleep(RETRY_SECONDS)
            except BotoCoreError as error:
                raise Unreachable("The sandbox did not answer.") from error
            else:
                answer = _read(response)
                return answer.report(seconds), answer.files[: len(links.slots)]

    def abort(self, thread: Thread, command: str) -> None:
        """Have a running command killed. Only the local sandbox can: Lambda ends no invocation."""
        payload = json.dumps({"abort": _name(thread, command)})
        with suppress(BotoCoreError, ClientError):
            self.client.invoke(
                FunctionName=self.function,
                TenantId=thread.key,
                InvocationType="Event",
                Payload=payload,
            )


def _name(thread: Thread, command: str) -> str:
    return hashlib.sha256(f"{thread.key}/{command}".encode(errors="replace")).hexdigest()


class _Fault(BaseModel):
    model_config = ConfigDict(defer_build=True)

    fault: str = Field(pattern=r"^[\w ]{1,40}$")


def _read(response: Mapping[str, Any]) -> _Answer:
    body = response["Payload"].read()
    if "FunctionError" not in response:
        with suppress(ValidationError):
            return _Answer.model_validate_json(body)
        with suppress(ValidationError):
            fault = _Fault.model_validate_json(body).fault
            raise Unreachable(f"The sandbox could not reach the workspace ({fault}).")
    raise SandboxFailed("The sandbox died under the command. It may have run out of memory.")
