"""Cut botocore's data in a built layer down to what the functions use, in the form that loads
fastest. Making a client parses its service's whole description, on every cold start.
"""

import gzip
import json
import shutil
import sys
from pathlib import Path
from typing import Any

SERVICES = {"bedrock-runtime", "dynamodb", "kms", "lambda", "s3", "scheduler", "sqs", "ssm", "sts"}
ONLY_OPERATIONS = {
    "bedrock-runtime": {"ConverseStream"},
    "kms": {"Decrypt", "GenerateDataKey"},
    "ssm": {"GetParametersByPath", "PutParameter"},
}
"""These describe far more than the calls that the functions make to each."""


def trim(layer: Path) -> None:
    shutil.rmtree(layer / "boto3/examples", ignore_errors=True)
    data = layer / "botocore/data"
    for service in (path for path in data.iterdir() if path.is_dir()):
        if service.name not in SERVICES:
            shutil.rmtree(service)
            continue
        for path in list(service.glob("*/*")):
            content = _read(path)
            path.unlink()
            if path.name.startswith("service-2.json"):
                _trim_service(content, ONLY_OPERATIONS.get(service.name))
            if not path.name.startswith("examples"):
                _write(path, content)
    [path] = data.glob("endpoints.json*")
    endpoints = _read(path)
    for partition in endpoints["partitions"]:
        partition["services"] = {k: v for k, v in partition["services"].items() if k in SERVICES}
    path.unlink()
    _write(path, endpoints)


def _trim_service(model: dict[str, Any], only: set[str] | None) -> None:
    if only:
        model["operations"] = {name: model["operations"][name] for name in only}
        reached: set[str] = set()
        _reach(model["operations"], model["shapes"], reached)
        model["shapes"] = {k: v for k, v in model["shapes"].items() if k in reached}
    # botocore insists on the prose of `clientContextParams`, which S3 has.
    _drop_prose([part for name, part in model.items() if name != "clientContextParams"])
    model.pop("documentation", None)


def _reach(node: Any, shapes: dict[str, Any], reached: set[str]) -> None:
    if isinstance(node, dict):
        if isinstance(name := node.get("shape"), str) and name not in reached:
            reached.add(name)
            _reach(shapes[name], shapes, reached)
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        _reach(child, shapes, reached)


def _drop_prose(node: Any) -> None:
    if isinstance(node, dict):
        if isinstance(node.get("documentation"), str):
            del node["documentation"]
        for child in node.values():
            _drop_prose(child)


def _read(path: Path) -> Any:
    content = path.read_bytes()
    return json.loads(gzip.decompress(content) if path.suffix == ".gz" else content)


def _write(path: Path, content: Any) -> None:
    plain = path.with_name(path.name.removesuffix(".gz"))
    plain.write_text(json.dumps(content, separators=(",", ":")))


if __name__ == "__main__":
    trim(Path(sys.argv[1]))
