"""What libraries log inside a function."""

import os
import subprocess
import sys

CARELESS = """
import logging, warnings
from lucy.telemetry import logger

logging.basicConfig()  # Lambda's runtime gives the root logger a handler.
SAID = "the merger is on Friday"

def parse():
    try:
        raise ValueError(SAID)
    except ValueError:
        logging.getLogger("mcp.client").exception("Could not parse %s", SAID, stack_info=True)

parse()
warnings.warn(SAID)
logger.info("Queued")
"""


def test_a_librarys_log_says_where_it_arose_and_none_of_its_words():
    done = subprocess.run(
        [sys.executable, "-c", CARELESS],
        env=os.environ | {"AWS_LAMBDA_FUNCTION_NAME": "agent", "POWERTOOLS_LOG_LEVEL": "INFO"},
        capture_output=True,
        text=True,
        check=True,
    )
    logged = done.stdout + done.stderr
    assert "merger" not in logged
    assert '"library": "mcp.client", "location": "parse:12", "error": "ValueError"' in logged
    assert '"library": "py.warnings"' in logged
    assert '"message":"Queued"' in logged
