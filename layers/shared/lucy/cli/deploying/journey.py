"""One message's way through the deployed stack: the API, the queue, the agent and its peers."""

import secrets

from lucy.cli.deploying import checks
from lucy.cli.deploying.account import Account, Stack
from lucy.cli.deploying.checks import Unwell
from lucy.cli.terminal.mrkdwn import harmless
from lucy.config import Settings
from lucy.store import checkups
from lucy.store.checkups import Finding, Step

POLL_SECONDS = 1
PICK_UP_SECONDS = 60
STEP_SECONDS = 360
"""Longer than the agent lets the model or a waking sandbox take."""
_REMEDIES: dict[Step, str] = {
    "slack": "A new token reaches the agent within five minutes.",
    "model": "A new key, model or cap reaches the agent within five minutes.",
    "sandbox": "`lucy setup --no-sandbox` does without it.",
}


class Journey:
    def __init__(self, aws: Account, stack: Stack, settings: Settings) -> None:
        self._aws, self._stack, self._settings = aws, stack, settings
        self._table = aws.table(stack)
        self._name = secrets.token_hex(8)

    def triage(self) -> str:
        payload = {"type": "lucy_checkup", "name": self._name}
        answer = checks.post_signed(self._aws, self._stack, self._settings, payload)
        if answer.text == self._name:
            return "It stored and queued a message."
        if answer.status_code == 200:
            raise Unwell("The deployed version is older than this one.", "Run `lucy setup`.")
        is_stored = checkups.findings(self._table, self._name) is not None
        step = "send to the queue" if is_stored else "write to the table"
        raise Unwell(f"It could not {step} (HTTP {answer.status_code}).", self._log_of("Triage"))

    def queue(self) -> str:
        """With no word from the agent, only the queue can tell whether the message was taken."""
        if not self._await("agent", PICK_UP_SECONDS) and (waiting := self._waiting()):
            raise Unwell(
                f"No agent took the message in {PICK_UP_SECONDS} seconds. Waiting: {waiting}.",
                "If she is busy, try again. Otherwise check that the agent's trigger is on.",
            )
        return "It handed the message on."

    def agent(self) -> str:
        if not (finding := self._await("agent", 0)):
            why = "It did not start, read its settings or write to the table."
            raise Unwell(why, self._log_of("Agent"))
        return finding.text

    def beyond(self, step: Step) -> str:
        """What the agent found when it tried Slack, the model or the sandbox."""
        if not (finding := self._await(step, STEP_SECONDS)):
            raise Unwell("The agent stopped before it had a result.", self._log_of("Agent"))
        if not finding.is_well:
            raise Unwell(harmless(finding.text), f"{_REMEDIES[step]} {self._log_of('Agent')}")
        return harmless(finding.text)

    def _await(self, step: Step, seconds: float) -> Finding | None:
        clock = self._aws.clock
        give_up = clock.now() + seconds
        while True:
            finding = (checkups.findings(self._table, self._name) or {}).get(step)
            if finding or clock.now() >= give_up:
                return finding
            clock.sleep(POLL_SECONDS)

    def _waiting(self) -> int:
        sqs, name = self._aws.session.client("sqs"), self._stack.outputs["QueueArn"].split(":")[-1]
        found = sqs.get_queue_attributes(
            QueueUrl=sqs.get_queue_url(QueueName=name)["QueueUrl"],
            AttributeNames=["ApproximateNumberOfMessages"],
        )
        return int(found["Attributes"]["ApproximateNumberOfMessages"])

    def _log_of(self, function: str) -> str:
        return checks.log_of(self._aws, self._stack, function)
