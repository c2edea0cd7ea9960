"""A table that outlived its stack, or was restored from a backup."""

import pytest
from table_contents import contents

from lucy.cli.main import command
from lucy.store import pages, schedules
from lucy.store.attributes import typed
from lucy.store.changes import FORMAT
from world.life import call, settle_in

OLD = "lucy-Table-OLD1"


@pytest.fixture
def undeploy(office, aws):
    """Leave the office as a new stack finds it: its data in an old table, and no alarms."""

    def run():
        dynamodb, scheduler = aws.client("dynamodb"), aws.client("scheduler")
        dynamodb.restore_table_to_point_in_time(
            SourceTableName=office.table.name, TargetTableName=OLD, UseLatestRestorableTime=True
        )
        for key in (before := contents(office)):
            office.table.delete(key)
        for each in scheduler.list_schedules(GroupName=office.scheduler.group)["Schedules"]:
            scheduler.delete_schedule(GroupName=office.scheduler.group, Name=each["Name"])
        return before

    return run


def test_it_can_be_exported_with_no_stack(office, lucy, undeploy, tmp_path):
    settle_in(office)
    before = undeploy()

    assert command(["export", str(tmp_path / "old.jsonl"), "--table", OLD]) == 0

    assert lucy("import", tmp_path / "old.jsonl").status == 0
    assert contents(office) == before


def test_a_new_stack_carries_on_from_it_and_its_reminders_go_off(office, lucy, undeploy, aws):
    call(office, "set_reminder", arguments={"text": "stretch", "in_minutes": 30})
    before = undeploy()

    assert lucy("import", "--table", OLD).status == 0

    assert contents(office) == before
    assert aws.client("dynamodb").scan(TableName=OLD)["Count"] == len(before)
    office.pass_time(3_600)
    assert not schedules.of(office.table, office.ann.id)
    assert "stretch" in office.calls("chat.postMessage")[-1]["text"]


def test_a_page_whose_bucket_went_with_the_stack_is_left_out(office, lucy, bucket, undeploy):
    for title in ("Kept", "Gone"):
        call(office, "publish_page", title=title, html="<h1>Sizes</h1>")
    bucket.delete(next(p for p in pages.of(office.table, office.ann.id) if p.title == "Gone"))
    undeploy()

    assert "since their bucket is gone: 1" in lucy("import", "--table", OLD).out
    assert [page.title for page in pages.of(office.table, office.ann.id)] == ["Kept"]


def test_a_table_that_cannot_be_used_is_refused_and_nothing_is_written(office, lucy, undeploy, aws):
    settle_in(office)
    undeploy()
    dynamodb = aws.client("dynamodb")
    dynamodb.put_item(TableName=OLD, Item=typed({"pk": "z", "sk": "z", "format": FORMAT + 1}))
    dynamodb.create_table(
        TableName="orders",
        KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
        BillingMode="PAY_PER_REQUEST",
    )

    for name, why in [
        (OLD, "Upgrade her"),
        ("orders", "is not Lucy's"),
        ("absent", "Cannot read the table absent"),
        (office.table.name, "the stack's own table"),
    ]:
        ran = lucy("import", "--table", name)
        assert (ran.status, why in ran.err) == (1, True)
    assert command(["import", "--table", OLD]) == 2
    assert contents(office) == {}
