"""Sign in with Slack: OpenID Connect's code flow, where anyone may say who they are."""

import base64
import hashlib
import secrets
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Protocol
from urllib.parse import urlencode, urlsplit

from lucy.local.slack.limits import Refusal
from lucy.local.slack.records import Json, Person
from lucy.local.slack.state import State

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

ISSUER = "https://slack.com"
SCOPES = {"openid", "profile", "email"}
CODE_SECONDS = 600
TOKEN_SECONDS = 300
_KEY_ID = "local"


class App(Protocol):
    client_id: str
    client_secret: str
    redirect_urls: list[str]


@dataclass(frozen=True)
class _Grant:
    person: Person
    asked: Json
    """The query of the request to authorize."""
    at: float


class SignIn:
    """Hold the state's lock around every use."""

    def __init__(self, state: State, app: App) -> None:
        self._app = app
        self._state = state
        self._grants: dict[str, _Grant] = {}

    def candidates(self, asked: Json) -> list[Person]:
        """Who could sign in, if Slack would take this request to authorize."""
        scopes = _scopes(asked)
        if asked.get("client_id") != self._app.client_id:
            raise Refusal("invalid_client_id")
        if not any(
            _is_under(asked.get("redirect_uri", ""), url) for url in self._app.redirect_urls
        ):
            raise Refusal("bad_redirect_uri")
        if asked.get("response_type") != "code":
            raise Refusal("unsupported_response_type")
        if "openid" not in scopes or scopes - SCOPES:
            raise Refusal("invalid_scope")
        if "code_challenge" in asked and asked.get("code_challenge_method") != "S256":
            raise Refusal("invalid_code_challenge_method")
        return [each for each in self._state.people.values() if not (each.bot_id or each.has_left)]

    def authorize(self, asked: Json, user: str) -> str:
        """Where the browser goes once someone has signed in."""
        person = next((each for each in self.candidates(asked) if each.id == user), None)
        if person is None:
            raise Refusal("user_not_found")
        code = secrets.token_urlsafe(32)
        self._grants[code] = _Grant(person, asked, self._state.now())
        answer = {"code": code} | ({"state": asked["state"]} if "state" in asked else {})
        back = asked["redirect_uri"]
        return f"{back}{'&' if '?' in back else '?'}{urlencode(answer)}"

    def exchange(self, args: Json) -> Json:
        """The method `openid.connect.token`."""
        if args.get("client_id") != self._app.client_id:
            raise Refusal("invalid_client_id")
        if args.get("client_secret") != self._app.client_secret:
            raise Refusal("bad_client_secret")
        if args.get("grant_type", "authorization_code") != "authorization_code":
            raise Refusal("invalid_grant_type")
        grant = self._grants.pop(args.get("code", ""), None)
        if grant is None or self._state.now() > grant.at + CODE_SECONDS:
            raise Refusal("invalid_code")
        if args.get("redirect_uri") != grant.asked["redirect_uri"]:
            raise Refusal("bad_redirect_uri")
        proof = _encoded(hashlib.sha256(args.get("code_verifier", "").encode()).digest())
        if grant.asked.get("code_challenge", proof) != proof:
            raise Refusal("invalid_code_verifier")
        return {
            "access_token": f"xoxp-local-{secrets.token_hex(16)}",
            "token_type": "Bearer",
            "id_token": _signed(self._claims(grant)),
        }

    def _claims(self, grant: _Grant) -> Json:
        person, scopes, now = grant.person, _scopes(grant.asked), int(self._state.now())
        claims = {
            "iss": ISSUER,
            "sub": person.id,
            "aud": self._app.client_id,
            "exp": now + TOKEN_SECONDS,
            "iat": now,
            "auth_time": int(grant.at),
            "nonce": grant.asked.get("nonce", ""),
            f"{ISSUER}/team_id": person.team,
            f"{ISSUER}/user_id": person.id,
        }
        if "profile" in scopes:
            claims["name"] = person.real_name or person.name
        if "email" in scopes and person.email:
            claims |= {"email": person.email, "email_verified": True}
        return claims


def keys() -> Json:
    """What `/openid/connect/keys` answers."""
    public = _key().public_key().public_numbers()
    n, e = (_encoded(each.to_bytes((each.bit_length() + 7) // 8)) for each in (public.n, public.e))
    return {"keys": [{"kty": "RSA", "alg": "RS256", "kid": _KEY_ID, "n": n, "e": e}]}


def _scopes(asked: Json) -> set[str]:
    return set(asked.get("scope", "").replace(",", " ").split())


def _is_under(given: str, allowed: str) -> bool:
    """Slack takes one of the app's redirect URLs, or a path below it."""
    ours, theirs = urlsplit(allowed), urlsplit(given)
    is_below = f"{theirs.path}/".startswith(f"{ours.path.rstrip('/')}/")
    is_plain = not theirs.fragment and ".." not in theirs.path.split("/")
    return theirs[:2] == ours[:2] and is_below and is_plain


def _signed(claims: Json) -> str:
    import jwt

    return jwt.encode(claims, _key(), "RS256", {"kid": _KEY_ID})


@cache
def _key() -> "RSAPrivateKey":
    """Made on first use, since most runs sign nobody in."""
    from cryptography.hazmat.primitives.asymmetric.rsa import generate_private_key

    return generate_private_key(public_exponent=65_537, key_size=2048)


def _encoded(content: bytes) -> str:
    return base64.urlsafe_b64encode(content).decode().rstrip("=")
