"""What a webhook's owner is shown, once and privately."""

from lucy.config import Settings


def how_to_call(settings: Settings, trigger: str, secret: str) -> str:
    return (
        f"Send POST requests to `{settings.hooks_url}/{trigger}`\nThe secret is `{secret}`\n"
        "Give it to GitHub or to any sender of Standard Webhooks as the signing secret, or send it "
        "as a bearer token. Only you see this, and only once. My Home tab can replace it."
    )
