"""The real `sam package`, which is the first half of a deploy, against moto."""

import io
import os
import subprocess
import zipfile
from pathlib import Path

import boto3
import pytest
import yaml
from moto import mock_aws

from lucy.cli.deploying.sam import Sam
from lucy.local.aws import AwsServer

pytestmark = pytest.mark.built

ROOT = Path(__file__).parents[2]


def test_sam_uploads_every_function_and_the_layer(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    packaged = tmp_path / "packaged.yaml"
    with mock_aws(), AwsServer() as server:
        s3 = boto3.Session("dummy", "dummy", region_name="us-east-1").client("s3")
        s3.create_bucket(Bucket="artifacts")
        environment = {name: v for name, v in os.environ.items() if not name.startswith("AWS_")} | {
            "AWS_ENDPOINT_URL": server.url,
            "AWS_ACCESS_KEY_ID": server.access_key,
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "SAM_CLI_TELEMETRY": "0",
        }
        words = ["package", "--s3-bucket", "artifacts", "--output-template-file", packaged]
        subprocess.run([*Sam.find().program, *words], env=environment, check=True, timeout=600)

        contents = {}
        for name, resource in yaml.safe_load(packaged.read_text())["Resources"].items():
            properties = resource.get("Properties", {})
            if uri := properties.get("CodeUri") or properties.get("ContentUri"):
                body = s3.get_object(Bucket="artifacts", Key=uri.removeprefix("s3://artifacts/"))
                contents[name] = zipfile.ZipFile(io.BytesIO(body["Body"].read())).namelist()

    assert "python/lucy/prompts/SOUL.md" in contents.pop("SharedLayer")
    functions = {f"{path.parent.name.title()}Function" for path in ROOT.glob("functions/*/app.py")}
    assert {name for name, files in contents.items() if "app.py" in files} == functions
