"""A person, as Slack describes them."""

from lucy.conversation import Json, Person


def person_of(found: Json) -> Person:
    user = found["id"]
    profile = found.get("profile") or {}
    name = profile.get("display_name") or profile.get("real_name") or found.get("name") or user
    return Person(
        id=user,
        name=" ".join(name.split())[:80],
        team=found.get("team_id") or "",
        organisation=(found.get("enterprise_user") or {}).get("enterprise_id") or "",
        timezone=found.get("tz") or "UTC",
        is_guest=bool(found.get("is_restricted") or found.get("is_ultra_restricted")),
        is_stranger=bool(found.get("is_stranger")),
        has_left=bool(found.get("deleted")),
        title=" ".join((profile.get("title") or "").split())[:80],
        is_bot=bool(found.get("is_bot")),
        is_admin=bool(found.get("is_admin") or found.get("is_owner")),
    )
