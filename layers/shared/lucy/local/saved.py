"""The local stack's data for an operator's command: the running stack's, or else the saved."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from lucy.local import home, resources
from lucy.local.aws import AwsServer, LocalSession
from lucy.local.database import Database
from lucy.local.errors import StackError
from lucy.local.keeper import Keeper


@contextmanager
def reached() -> Iterator[home.Address]:
    directory = home.data_directory()
    with ExitStack() as parts:
        if not parts.enter_context(home.claimed(directory)):
            if (address := home.running()) is None:
                raise StackError(
                    f"{directory} is in use by another command, or by a stack that is starting. "
                    "Try again in a moment."
                )
            yield address
            return
        is_played = not os.environ.get("SLACK_BOT_TOKEN", "").strip()
        path = home.state_file(directory, is_slack_played=is_played)
        database = parts.enter_context(closing(Database(path)))
        parts.callback(_empty_moto)
        aws = parts.enter_context(AwsServer())
        session = LocalSession(aws.url, aws.access_key)
        functions = resources.create(session, {}, Spaces="true")
        names = functions["agent"].environment | {"LUCY_KNOWLEDGE_FOLDER": str(home.shelf_of(path))}
        keeper = Keeper(database, session, names)
        keeper.restore()
        aws.record = keeper.record
        yield home.Address(aws.url, aws.access_key, keeper.names)


def _empty_moto() -> None:
    """Reset moto, since its state is global and the process may open the data again."""
    from moto.core.base_backend import BackendDict

    BackendDict.reset()
