"""Running a command in the sandbox function, and putting what comes back into words."""

import base64
import hashlib
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, ValidationError

from lucy.clock import Clock
from lucy.conversation import NewFile, Thread
from lucy.pipeline.secrets import mask, mask_configured

COMMAND_SECONDS = 600
ANSWER_SECONDS = 630
"""How long to wait for the function's answer: just past its own timeout."""
WAKING_SECONDS = 120
RETRY_SECONDS = 5
OUTPUT_BYTES = 64 * 1024
FILE_BYTES = 4 * 1024 * 1024
"""The limit on files, each way. In base 64 it leaves room for the rest in Lambda's 6 MB payload."""
MOST_FILES_BACK = 10
RETURN_RULE = (
    f"Only plain, non-empty files at the top of the folder come back: {MOST_FILES_BACK} at most, "
    f"and {FILE_BYTES // 2**20} MB in all."
)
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
    files: dict[str, Base64Bytes] = Field(max_length=MOST_FILES_BACK)
    left: list[str]


@dataclass(frozen=True)
class Ran:
    report: str
    files: tuple[NewFile, ...] = ()


@dataclass(frozen=True)
class Sandbox:
    client: Any
    """A Lambda client with the SDK's retries off, since a retry would run the command again."""
    function: str
    clock: Clock
    secrets: Collection[str]

    def run(self, thread: Thread, command: str, files: Mapping[str, bytes], deadline: float) -> Ran:
        encoded = {name: base64.b64encode(content).decode() for name, content in files.items()}
        give_up = self.clock.now() + WAKING_SECONDS
        while True:
            seconds = max(1, min(COMMAND_SECONDS, int(deadline - self.clock.now())))
            given = {"command": command, "files": encoded, "seconds": seconds}
            payload = json.dumps(given | {"name": _name(thread, command)})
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
                return self._ran(_read(response), seconds)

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

    def _ran(self, answer: _Answer, seconds: int) -> Ran:
        ending = f"Exit status {answer.status}."
        lines = [f"Killed after {seconds} seconds." if answer.status is None else ending]
        if answer.size > OUTPUT_BYTES:
            lines.append(f"[cut: the output had {answer.size:,} bytes, and this is its start]")
        if answer.left:
            lines.append(f"[Not returned: {', '.join(answer.left)[:2_000]}. {RETURN_RULE}]")
        files = (self._masked(name, content) for name, content in answer.files.items())
        return Ran(mask("\n".join([*lines, answer.output]), self.secrets), tuple(files))

    def _masked(self, name: str, content: bytes) -> NewFile:
        """A file with only her own secrets masked, since a wrong guess would spoil its data."""
        with suppress(UnicodeDecodeError):
            content = mask_configured(content.decode(), self.secrets).encode()
        return NewFile(mask(name, self.secrets)[-255:], content)


def _name(thread: Thread, command: str) -> str:
    return hashlib.sha256(f"{thread.key}/{command}".encode(errors="replace")).hexdigest()


def _read(response: Mapping[str, Any]) -> _Answer:
    body = response["Payload"].read()
    if "FunctionError" not in response:
        with suppress(ValidationError):
            return _Answer.model_validate_json(body)
    raise SandboxFailed("The sandbox died under the command. It may have run out of memory.")
