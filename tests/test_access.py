import pytest

from lucy.access import Access

MEMBER = Access("workspace", servers=("hr",), cited=("C1",), era=1)


@pytest.mark.parametrize(
    ("later", "earlier", "may_see"),
    [
        (MEMBER, MEMBER, True),
        (MEMBER, Access("channel"), True),
        (MEMBER, Access("workspace", era=1), True),
        (Access("channel"), Access("thread"), True),
        (Access("thread"), Access("channel"), False),
        (Access("channel"), Access("workspace"), False),
        (Access("workspace", cited=("C1",), era=1), MEMBER, False),
        (Access("workspace", servers=("hr",), era=1), MEMBER, False),
        (Access("workspace", servers=("hr",), cited=("C1",), era=2), MEMBER, False),
    ],
)
def test_a_task_sees_an_earlier_ones_results_only_with_all_of_its_access(later, earlier, may_see):
    assert later.covers(earlier) is may_see
