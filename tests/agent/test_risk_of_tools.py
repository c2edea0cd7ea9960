"""How risky a server's tool is, by its hints and its name."""

import pytest

from lucy.pipeline.risk import risk_of
from world.tracker import READ, WRITE


@pytest.mark.parametrize(
    ("name", "hints", "risk"),
    [
        ("search_tickets", READ, "read"),
        ("get_merge_request", READ, "read"),
        ("listPayments", READ, "read"),
        ("notion_page_get", READ, "read"),
        ("run_report", READ, "read"),
        ("create_ticket", WRITE, "write"),
        ("update_page", WRITE, "write"),
        ("search_tickets", {}, "approve"),
        ("create_ticket", {"read_only_hint": False}, "approve"),
        ("delete_ticket", WRITE, "approve"),
        ("GMAIL_SEND_EMAIL", WRITE, "approve"),
        ("sendEmail", READ, "approve"),
        ("find_and_merge", READ, "approve"),
        ("create_payment", WRITE, "approve"),
        ("create_refunds", WRITE, "approve"),
        ("page_oncall", WRITE, "approve"),
        ("run_workflow", WRITE, "approve"),
        ("COMPOSIO_MULTI_EXECUTE_TOOL", READ, "approve"),
    ],
)
def test_risk_follows_the_hints_and_the_name(name, hints, risk):
    assert risk_of(name, hints, {}) == risk


def test_a_tool_that_takes_another_tools_name_is_a_wrapper():
    assert risk_of("use", READ, {"properties": {"tool_name": {}}}) == "approve"
    assert risk_of("get_schema", READ, {"properties": {"tool_name": {}}}) == "read"


@pytest.mark.parametrize(
    "name", ["get_coupon", "create_coupon", "search_and_pay", "x", "list_tools"]
)
@pytest.mark.parametrize("wrapped", [{}, {"properties": {"tool_name": {}}}])
def test_a_name_can_only_add_a_card_to_what_the_hints_say(name, wrapped):
    assert risk_of(name, {}, wrapped) == "approve"
    assert risk_of(name, {"destructive_hint": True}, wrapped) == "approve"
    assert risk_of(name, WRITE, wrapped) != "read"
