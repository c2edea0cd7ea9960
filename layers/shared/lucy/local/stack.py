"""The whole of `template.yaml` on one machine."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Self

import boto3
from werkzeug.wrappers import Request, Response

from lucy import config
from lucy.clock import Clock
from lucy.handlers.lifecycle import starting
from lucy.local import bubblewrap, gateway, home, key, quick_moto, resources, settings_file
from lucy.local.aws import AwsServer, invoked
from lucy.local.database import Database
from lucy.local.errors import StackError
from lucy.local.isolation import isolated
from lucy.local.keeper import Keeper
from lucy.local.model.server import DEFAULTS, DemoModel
from lucy.local.poller import Poller
from lucy.local.pool import Pool
from lucy.local.resources import Function, Route
from lucy.local.scheduler import Alarms, Clockwork, Schedule
from lucy.local.serving import LoopbackServer, json_response
from lucy.local.slack import TEAM, SlackServer, Workspace
from lucy.local.worker import Program
from lucy.pipeline.prompt import library
from lucy.store import listeners
from lucy.store.table import Table

WORKERS = {"triage": 2, "agent": 4}
"""How many workers a function has. Any other gets one, started when it is first invoked."""

HEALTH = Route("GET", "/healthz")
SLACK_EVENTS = Route("POST", "/slack/events")
_SERVED_AT = {
    "LUCY_ACCOUNTS_URL": "/accounts",
    "LUCY_HOOKS_URL": "/hooks",
    "LUCY_SPACES_URL": "/spaces",
}
"""The variables that hold an API's address. Here one port serves them all."""


@dataclass(frozen=True)
class Options:
    log: IO[str]
    """Where the functions' output goes."""
    port: int = 0
    workspace: Workspace | None = None
    """The Slack to play, whatever the settings say."""
    is_for_one: bool = False
    """Start sooner by warming one worker of each function. The others start on demand."""
    may_go_unsaved: bool = False
    """If another stack has the data directory, start empty and save nothing."""


class Stack:
    """Entering checks the settings and opens the port; `start` does the slow part.

    A stack takes over its process: it replaces `os.environ`, and moto's state is global.
    """

    def __init__(self, options: Options) -> None:
        self.url = ""
        self.workspace = options.workspace
        self.pages: Callable[[Request], Response] | None = None
        """Answers whatever no function's route does."""
        self._options = options
        self._settings = config.collect(settings_file.beneath(os.environ))
        self._has_spaces = self._settings.pop("LUCY_SPACES", "").lower() == "true"
        self._has_accounts = False
        self._directory = home.data_directory()
        self._database: Database | None = None
        self._files_url = ""
        self._model: DemoModel | None = None
        self._pools: dict[str, Pool] = {}
        self._routes: dict[Route, Pool] = {}
        self._pollers: list[Poller] = []
        self._is_ready = False
        self._parts = ExitStack()

    def __enter__(self) -> Self:
        try:
            self._open_state()
            self._stand_in_for_slack()
            self._stand_in_for_a_provider()
            self._has_accounts = any(each.oauth for each in config.load(self._settings).servers)
            if faults := library().faults:
                raise config.ConfigError(" ".join(faults))
            self._open_port()
            if self.workspace:
                self.workspace.redirect_urls.append(f"{self.url}/accounts/slack")
        except BaseException:
            self._parts.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._is_ready = False
        self._parts.close()

    @property
    def has_demo_model(self) -> bool:
        return self._model is not None

    @property
    def is_saved(self) -> bool:
        return self._database is not None

    @property
    def is_busy(self) -> bool:
        """Whether any queued work is unfinished."""
        return any(poller.is_busy for poller in self._pollers)

    @starting()  # Most of the start goes on importing moto.
    def start(self) -> None:
        """Return once every function is warm."""
        aws = self._parts.enter_context(AwsServer())
        environment = isolated(os.environ, aws.url, aws.access_key)
        os.environ.clear()
        os.environ.update(environment)

        warming = []
        if self._model:
            warming.append(self._parts.enter_context(closing(self._model.load(self._options.log))))
        quick_moto.share_service_models()
        session = boto3.Session()
        functions = self._deploy(session)
        if sandbox := functions["agent"].environment["LUCY_SANDBOX_FUNCTION"]:
            aws.functions[sandbox] = bubblewrap.invoke
            aws.per_tenant.add(sandbox)
        for function in functions.values():
            self._run(function)
        agent = functions["agent"].environment
        aws.functions[agent["LUCY_SEARCH_FUNCTION"]] = partial(invoked, self._pools["search"])
        if self._database:
            keeper = Keeper(self._database, session, functions["search"].environment | agent)
            keeper.restore(self._files_url)
            aws.record = keeper.record
            address = home.Address(aws.url, aws.access_key, keeper.names)
            self._parts.enter_context(home.published(self._directory, address))
        # moto is slow to load SSM, so that is done while the workers warm up.
        table = Table(session.client("dynamodb"), agent["LUCY_TABLE"], Clock())
        resources.store(
            session, self._settings | {listeners.SETTING: listeners.as_a_setting(table)}
        )
        # On AWS a new trigger is slow for five minutes, which would be most of a try on a laptop.
        aws.setting_watchers.append(self._pools["triage"].renew)
        alarms = Alarms(session, agent["LUCY_SCHEDULE_GROUP"], agent["LUCY_QUEUE_URL"])
        alarms.fire_due(time.time())  # Here, so that `is_busy` counts the overdue ones.
        aws.schedule_watchers.append(self._parts.enter_context(closing(Clockwork(alarms))).wake)
        for pool in (*warming, *self._pools.values()):
            pool.wait_until_warm()
        # Last, since saved work would otherwise start before the settings are stored.
        for function in functions.values():
            if function.queues:
                self._poll(function, session, aws)
        self._is_ready = True

    def _deploy(self, session: boto3.Session) -> dict[str, Function]:
        has = {
            "Accounts": self._has_accounts,
            "Knowledge": True,  # Its worker starts with the first search.
            "Sandbox": bubblewrap.works(),
            "Spaces": self._has_spaces,
        }
        functions = resources.create(session, {}, **{k: str(v).lower() for k, v in has.items()})
        functions["search"].environment["LUCY_KNOWLEDGE_FOLDER"] = str(self._shelf)
        local = {name: f"{self.url}{path}" for name, path in _SERVED_AT.items()}
        if accounts := functions.get("accounts"):
            # On AWS it goes by each request's host, and takes that to be HTTPS.
            accounts.environment["LUCY_ACCOUNTS_URL"] = local["LUCY_ACCOUNTS_URL"]
            if self._database:
                arn = accounts.environment["LUCY_ACCOUNTS_KEY_ID"]
                local["LUCY_ACCOUNTS_KEY_ID"] = key.kept(self._database, arn)
        for variables in (each.environment for each in functions.values()):
            variables |= {name: value for name, value in local.items() if variables.get(name)}
        return functions

    def _open_state(self) -> None:
        if self._parts.enter_context(home.claimed(self._directory)):
            is_played = self.workspace is not None or "SLACK_BOT_TOKEN" not in self._settings
            path = home.state_file(self._directory, is_slack_played=is_played)
            self._database = self._parts.enter_context(closing(Database(path)))
            self._shelf = home.shelf_of(path)
        elif self._options.may_go_unsaved:
            self._shelf = Path(self._parts.enter_context(TemporaryDirectory()))
        else:
            raise StackError(
                f"Another Lucy is using {self._directory}. "
                "Stop her, or set LUCY_DATA_DIR to another directory."
            )

    def _stand_in_for_slack(self) -> None:
        if self.workspace is None:
            if "SLACK_BOT_TOKEN" in self._settings:
                return
            self.workspace = Workspace(signing_secret=self._settings.get("SLACK_SIGNING_SECRET"))
        server = self._parts.enter_context(SlackServer(self.workspace))
        self._files_url = server.url
        if self._database:
            self.workspace.keep_in(self._database)
        self._settings |= {
            "SLACK_API_URL": server.api_url,
            "SLACK_BOT_TOKEN": self.workspace.token,
            "SLACK_CLIENT_ID": self.workspace.client_id,
            "SLACK_CLIENT_SECRET": self.workspace.client_secret,
            "SLACK_TEAM_ID": TEAM,
            "SLACK_SIGNING_SECRET": self.workspace.signing_secret,
        }

    def _stand_in_for_a_provider(self) -> None:
        if self._settings.get("LUCY_MODEL_API", "").lower() == "bedrock":
            raise config.ConfigError(
                "LUCY_MODEL_API cannot be bedrock here, since the local stack never reaches AWS."
            )
        if self._settings.keys().isdisjoint(config.ENDPOINT_SETTINGS):
            self._model = self._parts.enter_context(closing(DemoModel()))
            self._settings = DEFAULTS | self._settings | self._model.settings

    def _open_port(self) -> None:
        port = self._options.port
        try:
            self.url = self._parts.enter_context(LoopbackServer(self._answer, port)).url
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise StackError(f"Cannot listen on port {port}: {reason}.") from error

    def _run(self, function: Function) -> None:
        name = function.name
        program = Program(
            name, f"lucy.handlers.{name}", function.timeout, function.memory, function.environment
        )
        warm = WORKERS.get(name, 0)
        if self._options.is_for_one:
            warm = min(warm, 1)
        pool = Pool(program, self._options.log, warm=warm, size=WORKERS.get(name, 1))
        self._pools[name] = self._parts.enter_context(closing(pool))
        self._routes |= dict.fromkeys(function.routes, pool)
        for seconds in function.schedules:
            self._parts.enter_context(closing(Schedule(seconds, pool)))

    def _poll(self, function: Function, session: boto3.Session, aws: AwsServer) -> None:
        poller = Poller(session.client("sqs"), function.queues, self._pools[function.name])
        self._pollers.append(self._parts.enter_context(closing(poller)))
        aws.queue_watchers.append(poller.wake)
        poller.wake()

    def _answer(self, request: Request) -> Response:
        if not self._is_ready:
            return json_response({"message": "Service Unavailable"}, 503)
        if (route := gateway.route_for(request, self._routes)) is None:
            return (
                self.pages(request) if self.pages else json_response({"message": "Not Found"}, 404)
            )
        request.max_content_length = gateway.LARGEST_BODY
        if self.workspace and route == SLACK_EVENTS:
            self.workspace.overhear(request.get_data(), dict(request.headers))
        response = gateway.forward(request, route, self._routes[route])
        if route == HEALTH and response.status_code == 200:
            return json_response({"agent_pids": self._pools["agent"].pids})
        return response
