"""The package as it arrives outside the checkout, where no symlink leads anywhere."""

import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A wheel built by way of the sdist, unpacked."""
    work = tmp_path_factory.mktemp("wheel")

    def build(target, project):
        command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", work]
        subprocess.run(command, cwd=project, check=True, capture_output=True)

    build("sdist", ROOT)
    subprocess.run(["tar", "xf", next(work.glob("*.tar.gz"))], cwd=work, check=True)
    build("wheel", next(work.glob("lucy-*/")))
    with zipfile.ZipFile(next(work.glob("*.whl"))) as wheel:
        wheel.extractall(work / "site-packages")
    return work / "site-packages"


def test_the_wheel_holds_the_prompts_and_the_template_that_the_checkout_only_links_to(installed):
    originals = {
        installed / "lucy" / path.relative_to(ROOT): path for path in ROOT.glob("prompts/**/*.md")
    }
    originals[installed / "lucy/local/template.yaml"] = ROOT / "template.yaml"

    assert installed / "lucy/prompts/SOUL.md" in originals
    for copy, original in originals.items():
        assert copy.read_bytes() == original.read_bytes()


def test_the_wheels_lucy_command_starts_outside_the_checkout(installed):
    launcher = (
        "from importlib.metadata import entry_points; import lucy; print(lucy.__file__);"
        "entry_points(group='console_scripts')['lucy'].load()()"
    )

    ran = subprocess.run(
        [sys.executable, "-c", launcher, "--help"],
        cwd=installed.parent,
        env=os.environ | {"PYTHONPATH": str(installed)},
        capture_output=True,
        text=True,
        check=True,
    )

    assert ran.stdout.startswith(str(installed))
    assert "chat" in ran.stdout


def test_a_plain_install_brings_everything_that_the_functions_use():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    functions = {Requirement(each).name for each in project["dependency-groups"]["functions"]}

    assert functions <= {Requirement(each).name for each in project["project"]["dependencies"]}
