"""Has moto load only what the stack uses, and only once, so that the stack starts sooner."""

import sys
from functools import cache
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import botocore.session


@cache
def share_service_models() -> None:
    """moto makes a session for each service, and each would read AWS's models anew."""
    sessions: Any = botocore.session
    sessions.create_loader = cache(sessions.create_loader)


def import_ssm_without_ec2() -> None:
    """EC2 is moto's largest part, and SSM needs it only to run commands on instances."""
    if "moto.ec2" in sys.modules:
        return
    absent: Any = SimpleNamespace(ec2_backends=None)
    sys.modules["moto.ec2"] = absent
    try:
        import_module("moto.ssm")
    finally:
        del sys.modules["moto.ec2"]
