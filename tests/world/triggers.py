"""Setting a trigger up, and the senders of webhooks, as their makers describe them."""

import base64
import hashlib
import hmac
import json
import re
import uuid

from lucy.store import schedules
from world.life import call


def read_settings_again(office):
    """What triage does every five minutes, for the one setting that she writes herself."""
    found = office.backstage.client("ssm").get_parameters_by_path(
        Path=office.settings.parameter_path
    )
    stored = {each["Name"].rpartition("/")[2]: each["Value"] for each in found["Parameters"]}
    office.configure(LUCY_LISTENS_IN=stored.get("LUCY_LISTENS_IN", ""))


def settle(office):
    """Let a new trigger's first minutes go by."""
    office.pass_time(2)
    office.clock.time += 400
    office.pass_time(0)
    read_settings_again(office)


def set_trigger(office, place=None, by=None, *, is_new=False, **arguments):
    """Ask for one and approve it. Returns it, or None if it was refused."""
    owner = (by or office.ann).id
    before = {each.id for each in schedules.of(office.table, owner)}
    call(office, "set_trigger", place, by, arguments={"text": "look into it", **arguments})
    office.model.told = office.model.asked[-1].results[-1]
    office.model.asked.clear()
    if not is_new:
        settle(office)
    return next((s for s in schedules.of(office.table, owner) if s.id not in before), None)


class Hook:
    def __init__(self, office, shown):
        self._office = office
        [self.name], [self.secret] = (
            re.findall(r"/hooks/(\w+)", shown),
            re.findall(r"whsec_[\w+/=]+", shown),
        )

    @classmethod
    def last_shown(cls, office):
        return cls(office, office.whispers()[-1][1])

    def send(self, body, headers):
        encoded = {"body": base64.b64encode(body).decode(), "isBase64Encoded": True}
        request = {"pathParameters": {"trigger": self.name}, "headers": headers, **encoded}
        return self._office.run_hooks(request)["statusCode"]

    def bearer(self, body, **headers):
        return self.send(body, {"authorization": f"Bearer {self.secret}", **headers})

    def github(self, event, payload, **headers):
        body = payload if isinstance(payload, bytes) else json.dumps(payload, indent=2).encode()
        signature = hmac.new(self.secret.encode(), body, hashlib.sha256).hexdigest()
        headers |= {"x-github-event": event, "x-github-delivery": str(uuid.uuid4())}
        return self.send(body, headers | {"x-hub-signature-256": f"sha256={signature}"})

    def standard(self, name, body, age=0):
        stamp, key = int(self._office.clock.time - age), base64.b64decode(self.secret[6:])
        signature = hmac.new(key, f"{name}.{stamp}.".encode() + body, hashlib.sha256).digest()
        signatures = f"v1,b2xk v1,{base64.b64encode(signature).decode()}"
        headers = {"webhook-id": name, "webhook-timestamp": str(stamp)}
        return self.send(body, headers | {"webhook-signature": signatures})
