"""Keeping other sites' pages out. Loopback is not enough, since the user's browser is on it too."""

from urllib.parse import urlsplit

from werkzeug.wrappers import Request

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # With `no-referrer`, some browsers send `Origin: null` for the page's own posts.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_our_own(request: Request, url: str) -> bool:
    """Whether a request comes from the playground's page or from the address bar."""
    ours = urlsplit(url)
    host = request.headers.get("Host", "")
    # A name that was rebound to loopback is same-origin to the browser, but shows in Host.
    if host not in (ours.netloc, f"localhost:{ours.port}"):
        return False
    if request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        return False
    origin = request.headers.get("Origin")
    return origin == f"http://{host}" or (origin is None and request.method == "GET")
