"""Whether a webhook's event is genuine, and whether it fits a cue."""

from lucy.cue import Cue, Event
from lucy.pipeline.webhooks import prove


def test_the_example_of_the_standard_and_that_of_github_are_proven():
    headers = {
        "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
        "webhook-timestamp": "1614265330",
        "webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
    }
    secret = "whsec_" + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
    assert prove(headers, b'{"test": 2432232314}', secret, 1614265330)
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert prove(
        {"x-hub-signature-256": signature}, b"Hello, World!", "It's a Secret to Everybody", 0
    )


def test_a_field_is_found_by_its_path_through_lists():
    cue = Cue("webhook", 1, 1, fields={"issue.labels.name": "Bug", "draft": "false"})
    event, labels = Event("webhook", "", 0), {"labels": [{"name": "ui"}, {"name": "bug"}]}
    assert cue.fits(event, {"issue": labels, "draft": False})
    assert not any(
        cue.fits(event, values) for values in ({"issue": labels}, "text", None, {"issue": 1})
    )
