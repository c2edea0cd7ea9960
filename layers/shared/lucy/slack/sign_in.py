"""Sign in with Slack, by which a browser proves whose it is."""

from dataclasses import dataclass
from urllib.parse import urlencode, urljoin

import jwt

from lucy.clock import Clock
from lucy.config import Settings
from lucy.slack.client import Refused, Slack


@dataclass(frozen=True)
class SignIn:
    settings: Settings
    clock: Clock
    redirect_uri: str

    def url(self, team: str, state: str, nonce: str) -> str:
        query = {"response_type": "code", "scope": "openid", "client_id": self.settings.client_id}
        query |= {"redirect_uri": self.redirect_uri, "state": state, "nonce": nonce, "team": team}
        return urljoin(self.settings.slack_url, f"/openid/connect/authorize?{urlencode(query)}")

    def who(self, code: str, nonce: str) -> tuple[str, str]:
        """The team and the person that a code was issued to."""
        settings = self.settings
        answer = Slack("", settings.slack_url, self.clock, timeout=8, patience=0).call_once(
            "openid.connect.token",
            client_id=settings.client_id,
            client_secret=settings.client_secret,
            code=code,
            redirect_uri=self.redirect_uri,
        )
        # It has just come from Slack over TLS, which stands in for its signature (OIDC 3.1.3.7).
        claims = jwt.decode(answer["id_token"], options={"verify_signature": False})
        wanted = {"iss": "https://slack.com", "aud": settings.client_id, "nonce": nonce}
        if not wanted.items() <= claims.items() or claims["exp"] <= self.clock.now():
            raise Refused("invalid_id_token")
        return claims["https://slack.com/team_id"], claims["https://slack.com/user_id"]
