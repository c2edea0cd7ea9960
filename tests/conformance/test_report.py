"""The verdict on the suite's results. `make check-conformance` runs the suite itself."""

import pytest
from suite import Outcome, report

CLEAN = "Passed: 3/3, 0 failed, 0 warnings"


@pytest.mark.parametrize(
    ("status", "output", "exceptions", "passed", "verdict"),
    [
        (0, CLEAN, {}, 2, 0),
        (1, "Passed: 2/3, 1 failed, 0 warnings", {}, 1, 1),
        (0, "Passed: 3/3, 0 failed, 1 warnings", {}, 1, 1),
        (0, "Passed: 0/0, 0 failed, 0 warnings", {}, 1, 1),
        (1, CLEAN, {}, 1, 1),
        (1, "", {"second": "Not hers."}, 1, 0),
        (0, CLEAN, {"second": "Not hers."}, 2, 1),
        (0, CLEAN, {"renamed": "Not hers."}, 2, 1),
    ],
)
def test_only_clean_passes_and_listed_failures_will_do(
    capsys, status, output, exceptions, passed, verdict
):
    outcomes = [Outcome("first", 0, CLEAN), Outcome("second", status, output)]

    assert report(outcomes, exceptions) == verdict
    assert capsys.readouterr().out.splitlines()[-1].startswith(f"{passed} of 2 scenarios pass.")
