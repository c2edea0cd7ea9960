"""One person's account with one MCP server, through the official SDK's OAuth client."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol
from urllib.parse import urljoin

from mcp.client.oauth import (
    Challenge,
    Discovery,
    OAuthApp,
    OAuthError,
    OAuthSteps,
    OAuthUnavailableError,
    PreRegistrationRequiredError,
    RegisteredClient,
    ServerSettings,
    StepContext,
    StoreKey,
    UserAuth,
)

from lucy.config.servers import OAuth, Server
from lucy.conversation import Json

METADATA_DOCUMENT = "client-metadata.json"
TOKEN_SECONDS = 10
"""A worker that dies while it refreshes holds up the others for about four times this."""


class NotConnected(Exception):
    """A step of connecting failed. The message says why, for the person, and holds no secret."""


class Vault(Protocol):
    def get(self, kind: str, name: str) -> str | None: ...

    def swap(
        self, kind: str, name: str, old: str | None, new: str | None, seconds: int | None
    ) -> bool: ...


@dataclass(frozen=True)
class _Store:
    """The SDK locks through this, so that of two workers only one uses a refresh token."""

    vault: Vault

    async def get(self, key: StoreKey, /) -> str | None:
        return await asyncio.to_thread(self.vault.get, key.kind, str(key))

    async def compare_and_set(
        self, key: StoreKey, old: str | None, new: str | None, seconds: int | None, /
    ) -> bool:
        return await asyncio.to_thread(self.vault.swap, key.kind, str(key), old, new, seconds)


class Steps(OAuthSteps):
    async def discover(self, ctx: StepContext) -> Discovery:
        """A server on 2025-03-26 is its own issuer, and its metadata may call that otherwise.

        The SDK still knows it only by its origin, so it cannot pass for another issuer.
        """
        try:
            return await super().discover(ctx)
        except OAuthError as error:
            if error.reason == "issuer_mismatch":
                lenient = replace(ctx.settings, skip_issuer_metadata_validation=True)
                found = await super().discover(replace(ctx, settings=lenient))
                if f"{found.authorization_server.issuer}/" == urljoin(ctx.server_url, "/"):
                    return found
            raise


@dataclass(frozen=True)
class Account:
    server: Server
    user: str
    vault: Vault
    base_url: str
    """Where browsers reach her."""
    client_name: str

    @property
    def auth(self) -> UserAuth:
        return self._app.auth(self.server.url, user_id=self.user)

    def start(self, challenge: dict[str, str] | None, session: str) -> str:
        """The URL at which the person consents. Only the same session can finish."""
        refusal = refusal_of(self.server.url, challenge)
        with self._explained():
            return asyncio.run(self.auth.start_authorization(refusal, session_id=session)).url

    def finish(self, callback_url: str, session: str) -> None:
        """Exchange the code and store the tokens. A repeat exchanges nothing."""
        with self._explained():
            finish = self._app.finish_authorization
            asyncio.run(finish(callback_url, user_id=self.user, session_id=session))

    def revoke(self) -> None:
        with self._explained():
            asyncio.run(self.auth.delete_tokens())

    @cached_property
    def _app(self) -> OAuthApp:
        document = f"{self.base_url}/{METADATA_DOCUMENT}"
        return OAuthApp(
            self.client_name,
            store=_Store(self.vault),
            redirect_uri=redirect_uri(self.base_url, "{issuer_hash}"),
            # A server could not fetch it from a laptop.
            client_metadata_url=document if document.startswith("https:") else None,
            server_settings={self.server.url: settings_of(self.server.oauth or OAuth())},
            steps=Steps(),
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OAuthError as error:
            raise NotConnected(in_words(error, self.server)) from error


def refusal_of(url: str, challenge: dict[str, str] | None) -> Challenge | None:
    return None if challenge is None else Challenge(server_url=url, params=challenge)


def settings_of(oauth: OAuth) -> ServerSettings:
    client = None
    if oauth.client_id:
        secret = oauth.client_secret or None
        client = RegisteredClient(
            issuer=oauth.issuer, client_id=oauth.client_id, client_secret=secret
        )
    return ServerSettings(
        client=client,
        issuer=oauth.issuer or None,
        scopes=oauth.scopes,
        allow_fixed_redirect_uri=oauth.metadata_document,
        token_timeout=TOKEN_SECONDS,
    )


def redirect_uri(base_url: str, issuer_hash: str) -> str:
    return f"{base_url}/{issuer_hash}/callback"


def metadata_document(base_url: str, client_name: str) -> Json:
    """What a server fetches to learn who she is, in place of a registration."""
    return {
        "client_id": f"{base_url}/{METADATA_DOCUMENT}",
        "client_name": client_name,
        "redirect_uris": [redirect_uri(base_url, "cimd")],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    }


def in_words(error: OAuthError, server: Server) -> str:
    """Only the SDK's own short name for a cause is passed on. A server's text may hold anything."""
    if isinstance(error, PreRegistrationRequiredError):
        return (
            f"An admin has to register me with {error.issuer} first, with the redirect URL "
            f"{error.redirect_uri}, and give that client in the settings of {server.name}."
        )
    if error.reason == "store_failed":
        return f"I could not open the stored {server.name} account. An admin can see why in my log."
    if isinstance(error, OAuthUnavailableError):
        return f"The sign-in of {server.name} is not available just now."
    if error.reason == "access_denied":
        return f"You or {server.name} did not allow it."
    return f"The sign-in of {server.name} failed ({error.error_code or error.reason})."
