import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
HISTORY = {"channels:history", "groups:history", "im:history", "mpim:history"}
SCOPES = {
    "agent_view": {"assistant:write"},
    "agents.sessions.setStatus": {"chat:write"},
    "agent_session_stopped": {"chat:write"},
    "app_mention": {"app_mentions:read"},
    "chat.delete": {"chat:write"},
    "chat.update": {"chat:write"},
    "chat.postEphemeral": {"chat:write"},
    "chat.postMessage": {"chat:write"},
    "conversations.history": HISTORY,
    "conversations.info": {"channels:read", "groups:read", "mpim:read"},
    "conversations.members": {"channels:read", "groups:read", "mpim:read"},
    "users.conversations": {"channels:read", "groups:read", "mpim:read"},
    "member_joined_channel": {"channels:read", "groups:read", "mpim:read"},
    "member_left_channel": {"channels:read", "groups:read", "mpim:read"},
    "users.list": {"users:read"},
    "assistant.search.context": {"search:read.public"},
    "conversations.list": {"channels:read"},
    "url_private": {"files:read"},
    "conversations.open": {"im:write"},
    "conversations.replies": HISTORY,
    "files.upload_v2": {"files:write"},
    "message.channels": {"channels:history"},
    "message.groups": {"groups:history"},
    "message.im": {"im:history"},
    "message.mpim": {"mpim:history"},
    "reaction_added": {"reactions:read"},
    "reaction_removed": {"reactions:read"},
    "slash_commands": {"commands"},
    "app_home_opened": set(),
    "auth.test": set(),
    "openid.connect.token": set(),  # It takes the client's secret, and no bot token.
    "views.publish": set(),
    "files.info": {"files:read"},
    "users.lookupByEmail": {"users:read", "users:read.email"},
    "users.info": {"users:read"},
    "usergroups.list": {"usergroups:read"},
}


def methods_called():
    paths = (
        path for path in ROOT.glob("layers/shared/lucy/**/*.py") if "local" not in path.parts[-3:]
    )
    source = "".join(path.read_text() for path in paths)
    return set(re.findall(r'\b(?:call|call_once|pages)\(\s*"([\w.]+)"', source)) | set(
        re.findall("url_private", source)
    )


def test_the_app_asks_for_the_scopes_that_she_uses_and_no_others():
    manifest = yaml.safe_load((ROOT / "slack-manifest.yaml").read_text())
    events = manifest["settings"]["event_subscriptions"]["bot_events"]
    used = {
        *methods_called(),
        *events,
        *manifest["features"].keys() & {"agent_view", "slash_commands"},
    }

    assert used <= SCOPES.keys(), "Look up the scope that each needs and add it to SCOPES."
    assert set(manifest["oauth_config"]["scopes"]["bot"]) == set().union(*map(SCOPES.get, used))


def test_an_admins_orders_get_channels_and_people_by_id():
    manifest = yaml.safe_load((ROOT / "slack-manifest.yaml").read_text())
    assert [each["should_escape"] for each in manifest["features"]["slash_commands"]] == [True]
