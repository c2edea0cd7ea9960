"""Writes that are made as one, and those that meet a transaction."""

from decimal import Decimal

import pytest
from boto3.dynamodb.types import TypeDeserializer, TypeSerializer
from botocore.exceptions import ClientError
from hypothesis import given
from hypothesis import strategies as st

from lucy.agent.outage import is_outage
from lucy.store import controls, spend
from lucy.store.attributes import plain, typed
from lucy.store.changes import checking, putting, updating
from lucy.store.table import CONTENTION_PAUSES

A, B = (controls.RULES.key(name=name) for name in "AB")
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.text()
    | st.integers(-(10**30), 10**30)
    | st.decimals(-(10**9), 10**9, places=9)
    | st.sets(st.text(), min_size=1),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(VALUES)
def test_a_value_is_stored_and_read_as_boto3_would(value):
    attribute = TypeSerializer().serialize(value)

    assert typed({"a": value}) == {"a": attribute}
    assert plain({"a": attribute}) == {"a": TypeDeserializer().deserialize(attribute)}


def test_a_float_keeps_its_own_digits_and_bytes_stay_bytes():
    assert plain(typed({"a": 0.1, "b": b"\xff"})) == {"a": Decimal("0.1"), "b": b"\xff"}


def test_one_refusal_stops_all_and_shows_the_item_that_refused(office):
    office.table.put(A, {"cap": 2})

    refused = office.table.write(putting(B, {}), checking(A, "attribute_not_exists(#cap)"))

    assert {key: item["cap"] for key, item in refused.items()} == {A: 2}
    assert office.table.get(B) is None


def meet_transactions(office, times, *, is_one):
    def refuse():
        answer = {"Error": {"Code": "TransactionConflictException"}}
        if is_one:
            reasons = [{"Code": "None"}, {"Code": "TransactionConflict"}]
            answer = {"Error": {"Code": "TransactionCanceledException"}}
            answer["CancellationReasons"] = reasons
        raise ClientError(answer, "any")

    office.wire.before("*", refuse, times)
    return [putting(key, {}) for key in ((A, B) if is_one else (A,))]


@pytest.mark.parametrize("is_one", [True, False])
def test_a_write_that_meets_a_transaction_is_tried_again(office, is_one):
    changes = meet_transactions(office, len(CONTENTION_PAUSES), is_one=is_one)

    assert office.table.write(*changes) == {}
    assert office.table.get(A) is not None


def conflict():
    """After a write that was made, as the SDK's own second try of it may end."""
    answer = {"Error": {"Code": "TransactionCanceledException"}}
    raise ClientError(answer | {"CancellationReasons": [{"Code": "TransactionConflict"}]}, "")


def test_a_counter_is_raised_once_though_the_write_is_sent_again(office):
    office.wire.after("TransactWriteItems", conflict)
    office.wire.after("UpdateItem", conflict)
    spend.raise_to(office.table, key := spend.DAILY.key("C1", "today"), 1.5)
    assert spend.read(office.table, key).dollars == 1.5


def test_a_transaction_that_was_made_is_not_made_again_after_meeting_another(office):
    office.wire.after("TransactWriteItems", conflict)
    once = putting(B, {}, "attribute_not_exists(#pk)")

    assert office.table.write(updating(A, "ADD #cap :one", one=1), once) == {}
    assert office.table.get(A)["cap"] == 1


@pytest.mark.parametrize("is_one", [True, False])
def test_contention_that_lasts_is_an_outage_and_never_a_refusal(office, is_one):
    changes = meet_transactions(office, len(CONTENTION_PAUSES) + 1, is_one=is_one)

    with pytest.raises(ClientError) as raised:
        office.table.write(*changes)

    assert is_outage(raised.value)
