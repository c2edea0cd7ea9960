"""An operator's own account with an MCP server, for the length of one command."""

import asyncio
import threading
import webbrowser

from mcp.client.oauth import (
    AuthorizationServerMetadata,
    InMemoryOAuthStore,
    OAuthApp,
    OAuthError,
    authorize_in_browser,
)

from lucy.clients.mcp_oauth import Steps, redirect_uri, refusal_of, settings_of
from lucy.config.servers import OAuth, Server

LOOPBACK = "http://127.0.0.1"


class OwnAccount:
    """Its tokens are only ever in memory."""

    def __init__(self, server: Server, port: int = 0) -> None:
        self.auth = OAuthApp(
            "Lucy (lucy mcp check)",
            store=InMemoryOAuthStore(),
            redirect_uri=redirect_uri(f"{LOOPBACK}:{port}", "{issuer_hash}"),
            server_settings={server.url: settings_of(server.oauth or OAuth())},
            steps=Steps(),
        ).auth(server.url, user_id="operator")

    def authorization_server(self) -> AuthorizationServerMetadata:
        return asyncio.run(self.auth.discover()).authorization_server

    def sign_in(self, challenge: dict[str, str] | None) -> None:
        refusal = refusal_of(self.auth.server_url, challenge)
        asyncio.run(authorize_in_browser(self.auth, refusal, open_url=_open))

    def sign_out(self) -> bool:
        """Drop the tokens, and return whether their issuer has revoked them too."""
        try:
            return asyncio.run(self.auth.delete_tokens())
        except OAuthError:
            return False


async def _open(url: str) -> None:
    print(f"Sign in with your browser. If none opens, go to {url}", flush=True)
    # Some browsers return only when they are closed.
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
