"""The environment that the local stack runs in: no secrets, and no way to real AWS."""

import os
from collections.abc import Mapping

from lucy import config
from lucy.local.serving import HOST

REGION = "us-east-1"
_WITHHELD = ("AWS_", "BOTO_", "MOTO_", "LUCY_", "SLACK_", "OPENAI_", "OPENROUTER_")


def isolated(environ: Mapping[str, str], aws_url: str, access_key: str) -> dict[str, str]:
    """`environ` less Lucy's settings, with every AWS client pointed at `aws_url`."""
    settings = config.collect(environ)
    kept = {
        name: value
        for name, value in environ.items()
        if name not in settings and not name.upper().startswith(_WITHHELD)
    }
    unproxied = (environ.get("no_proxy") or environ.get("NO_PROXY") or "").strip()
    # A star means every host only while it stands alone.
    no_proxy = "*" if unproxied == "*" else f"{HOST},localhost,{unproxied}".rstrip(",")
    return kept | {
        "AWS_ACCESS_KEY_ID": access_key,
        "AWS_SECRET_ACCESS_KEY": "local",
        "AWS_ENDPOINT_URL": aws_url,
        "AWS_REGION": REGION,
        "AWS_DEFAULT_REGION": REGION,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "BOTO_CONFIG": os.devnull,
        "NO_PROXY": no_proxy,
        "no_proxy": no_proxy,
    }
