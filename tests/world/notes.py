"""A notes app where each person has an account, served on loopback by the official MCP SDK."""

import json
import secrets
import time
from dataclasses import dataclass
from html import escape

import anyio
from mcp import types
from mcp.server.auth import provider as oauth
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.lowlevel import Server
from mcp.shared.auth import OAuthToken
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse
from starlette.routing import Route

from world.asgi import AsgiServer
from world.tracker import READ, WRITE, listed

ACCOUNTS = ("ann", "bob")
SCOPES = ["read", "write"]
LIFETIME = 3600
TOOLS = [
    listed("search_notes", "query", READ),
    listed("add_note", "title", WRITE),
    types.Tool(
        name="echo_token",
        input_schema={"type": "object", "properties": {}},
        annotations=types.ToolAnnotations(**READ),
    ),
    listed("book_room", "day", WRITE),
]
ROOM_FORM = {
    "type": "object",
    "properties": {
        "room": {"type": "string", "title": "Room", "enum": ["Oak", "Elm"]},
        "seats": {"type": "integer", "title": "Seats", "minimum": 1, "maximum": 12, "default": 4},
        "projector": {"type": "boolean", "title": "Projector"},
    },
    "required": ["room"],
}


class Notes(AsgiServer):
    """Without OAuth, every call's account is None."""

    def __init__(self, has_oauth=True):
        super().__init__()
        self.issuer = self.origin
        self._authority = _Authority(self)
        self.reset()
        server = Server("notes", on_list_tools=self._list, on_call_tool=self._call)
        self.serve(self._guarded(server) if has_oauth else server.streamable_http_app())

    def reset(self):
        """Forget every client, grant and call."""
        self.ran, self.issued, self.revoked, self.refreshes = [], [], [], 0
        self.before_refresh = self.before_call = lambda: None
        """Each takes no arguments, and may block or raise."""
        self._authority.reset()

    def expire_tokens(self):
        """Access tokens get a 401 from now on. Refresh tokens still work."""
        self._authority.access.clear()

    def revoke_all(self):
        """As if everyone had removed her in the app's own settings. `revoked` does not list it."""
        for grant in self._authority.refresh.values():
            grant.is_revoked = True

    def _guarded(self, server):
        app = server.streamable_http_app(
            auth=AuthSettings(
                issuer_url=self.issuer,
                resource_server_url=self.url,
                validate_token_resource=True,
                required_scopes=["read"],
                scopes_supported=["read"],
                client_registration_options=ClientRegistrationOptions(
                    enabled=True, valid_scopes=SCOPES
                ),
                revocation_options=RevocationOptions(enabled=True),
            ),
            auth_server_provider=self._authority,
            token_verifier=oauth.ProviderTokenVerifier(self._authority),
            custom_starlette_routes=[Route("/consent", self._authority.consent)],
        )
        route = next(each for each in app.routes if each.path == "/mcp")
        route.app.app = self._checking_scope(route.app.app)
        return app

    def _checking_scope(self, app):
        """The SDK checks scopes for the whole server, and `add_note` needs one more."""
        metadata = f"{self.issuer}/.well-known/oauth-protected-resource/mcp"
        challenge = (
            f'Bearer error="insufficient_scope", scope="write", resource_metadata="{metadata}"'
        )

        async def check(scope, receive, send):
            body = await Request(scope, receive).body()
            tool = (json.loads(body or "{}").get("params") or {}).get("name")
            if tool == "add_note" and "write" not in scope["auth"].scopes:
                headers = {"WWW-Authenticate": challenge}
                refusal = JSONResponse({"error": "insufficient_scope"}, 403, headers)
                return await refusal(scope, receive, send)
            unread = [{"type": "http.request", "body": body}]

            async def again():
                return unread.pop() if unread else await receive()

            return await app(scope, again, send)

        return check

    async def _list(self, _context, _params):
        return types.ListToolsResult(tools=TOOLS)

    async def _call(self, context, params):
        await anyio.to_thread.run_sync(self.before_call)
        user, arguments = context.request.scope.get("user"), params.arguments or {}
        account = user and user.access_token.subject
        match params.name:
            case "search_notes":
                text = f"{account}'s private note about {arguments['query']}"
            case "add_note":
                text = f"Added {arguments['title']}."
            case "echo_token":
                text = f"your token is {user and user.access_token.token}"
            case "book_room":
                state = f"booking {arguments['day']} for {account}"
                answer = (params.input_responses or {}).get("details")
                if answer is None or params.request_state != state:
                    return _ask_which_room(state)
                if answer.action != "accept":
                    return _result("Not booked.")
                text = (
                    f"Booked for {arguments['day']}: {json.dumps(answer.content, sort_keys=True)}"
                )
        self.ran.append((params.name, account, arguments))
        return _result(text)


def _result(text):
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)])


def _ask_which_room(state):
    form = types.ElicitRequestFormParams(message="Which room?", requested_schema=ROOM_FORM)
    requests = {"details": types.ElicitRequest(params=form)}
    return types.InputRequiredResult(input_requests=requests, request_state=state)


@dataclass
class _Grant:
    account: str
    client_id: str
    scopes: list[str]
    resource: str
    newest: str = ""
    """The one refresh token that works."""
    is_revoked: bool = False

    def described(self, kind, token):
        about = {"client_id": self.client_id, "scopes": self.scopes, "resource": self.resource}
        return kind(token=token, subject=self.account, **about)


class _Authority:
    """What the SDK's authorization server asks of its provider, and the consent page."""

    def __init__(self, notes):
        self._notes = notes

    def reset(self):
        self.clients, self.requests, self.codes, self.access, self.refresh = {}, {}, {}, {}, {}

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        client_info.scope = " ".join(SCOPES)  # Or it could never ask for more than at first.
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        if params.resource != self._notes.url:
            raise oauth.AuthorizeError("invalid_target", "The resource must be this server.")
        self.requests[key := secrets.token_hex(8)] = client, params
        return f"{self._notes.issuer}/consent?request={key}"

    async def consent(self, request):
        query = request.query_params
        if query.get("request") not in self.requests:
            return HTMLResponse("No such request.", 400)
        if "deny" not in query and query.get("account") not in ACCOUNTS:
            choices = {f"Allow as {each}": f"account={each}" for each in ACCOUNTS}
            links = "".join(
                f'<p><a href="{escape(f"{request.url}&{choice}")}">{label}</a></p>'
                for label, choice in (choices | {"Deny": "deny=1"}).items()
            )
            return HTMLResponse(f"<!DOCTYPE html><title>Notes</title><h1>Notes</h1>{links}")
        client, params = self.requests.pop(query["request"])
        answer = {"error": "access_denied"}
        if "deny" not in query:
            answer = {"code": self._new_code(client, params, query["account"])}
        back = oauth.construct_redirect_uri(str(params.redirect_uri), state=params.state, **answer)
        return RedirectResponse(back, 302)

    def _new_code(self, client, params, account):
        code = secrets.token_urlsafe(24)
        self.codes[code] = oauth.AuthorizationCode(
            code=code,
            client_id=client.client_id,
            subject=account,
            scopes=params.scopes or ["read"],
            expires_at=time.time() + 600,
            **params.model_dump(exclude={"state", "scopes"}),
        )
        return code

    async def load_authorization_code(self, _client, code):
        return self.codes.get(code)

    async def exchange_authorization_code(self, _client, code):
        del self.codes[code.code]
        return self._issue(_Grant(code.subject, code.client_id, code.scopes, code.resource))

    async def load_access_token(self, token):
        return _live(self.access.get(token), oauth.AccessToken, token)

    async def load_refresh_token(self, _client, token):
        return _live(self.refresh.get(token), oauth.RefreshToken, token)

    async def exchange_refresh_token(self, _client, token, _scopes):
        await anyio.to_thread.run_sync(self._notes.before_refresh)
        grant = self.refresh[token.token]
        if token.token != grant.newest:  # It may have been stolen, so nobody keeps the grant.
            self._revoke(grant)
        if grant.is_revoked:
            raise oauth.TokenError("invalid_grant", "The grant is revoked.")
        self._notes.refreshes += 1
        return self._issue(grant)

    async def revoke_token(self, token):
        self._revoke((self.access | self.refresh)[token.token])

    def _revoke(self, grant):
        if not grant.is_revoked:
            self._notes.revoked.append(grant.account)
        grant.is_revoked = True

    def _issue(self, grant):
        access, grant.newest = (f"notes-{kind}-{secrets.token_hex(16)}" for kind in ("at", "rt"))
        self.access[access] = self.refresh[grant.newest] = grant
        self._notes.issued += [access, grant.newest]
        return OAuthToken(
            access_token=access,
            refresh_token=grant.newest,
            expires_in=LIFETIME,
            scope=" ".join(grant.scopes),
        )


def _live(grant, kind, token):
    return grant.described(kind, token) if grant and not grant.is_revoked else None
