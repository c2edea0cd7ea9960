"""The doctor's checks of what people need to connect their own accounts. None signs in."""

from mcp.client.oauth import OAuthError, issuer_hash

from lucy.cli.deploying.account import Stack
from lucy.cli.deploying.answers import SLACK_CLIENT
from lucy.cli.deploying.checks import Unwell
from lucy.cli.oauth import OwnAccount
from lucy.cli.terminal.mrkdwn import harmless
from lucy.clients.mcp_oauth import in_words, redirect_uri
from lucy.config import Settings
from lucy.config.servers import OAuth, Server

_STORE = "run `lucy setup --no-deploy --mcp-config FILE`"


def slack_client(settings: Settings) -> str:
    given = zip(SLACK_CLIENT, (settings.client_id, settings.client_secret), strict=True)
    if missing := [name for name, value in given if not value]:
        raise Unwell(
            f"A server has `oauth`, and the settings lack {' and '.join(missing)}.",
            "Run `lucy setup --no-deploy`, which asks. See the Slack app's Basic Information page.",
        )
    return "The app's client id and secret are stored."


def stack(found: Stack) -> str:
    if not found.sign_in_url:
        raise Unwell(
            "A server has `oauth`, and the stack has no key or pages for accounts.",
            "Run `lucy setup`, and save the manifest that it prints.",
        )
    return f"The Slack app needs the redirect URL {found.sign_in_url}"


def server(accounts_url: str, server: Server) -> str:
    """Check that it names an issuer, and that she has a way to be that issuer's client."""
    try:
        found = OwnAccount(server).authorization_server()
    except OAuthError as error:
        remedy = f"Check its URL and `oauth`, then {_STORE}."
        raise Unwell(harmless(in_words(error, server)), remedy) from None
    oauth, issuer = server.oauth or OAuth(), harmless(found.issuer)
    back = redirect_uri(accounts_url or "ACCOUNTS_URL", issuer_hash(found.issuer))
    takes_her_document = found.client_id_metadata_document_supported and (
        found.authorization_response_iss_parameter_supported or oauth.metadata_document
    )
    if not (oauth.client_id or found.registration_endpoint or takes_her_document):
        raise Unwell(
            f"{issuer} does not let her register herself.",
            f"Register an app there with the redirect URI {back}, put its client_id, "
            f"client_secret and issuer in `oauth`, then {_STORE}.",
        )
    registered = f", whose app needs the redirect URI {back}" if oauth.client_id else ""
    return (
        f"People sign in at {issuer}{registered}. `lucy mcp check {server.name}` lists its tools."
    )
