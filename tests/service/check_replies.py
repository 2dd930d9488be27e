"""check_replies.py OPENAPI EXCHANGES: prints where real calls differ from the document.

EXCHANGES is a JSON list of {method, route, request, status, type, body}.
"""
import json
import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, Iterator

import jsonschema  # type: ignore


def forbid_other_keys(node: Any) -> None:
    """The document lets replies grow, but today's must have no key that it does not name."""
    if isinstance(node, dict):
        if "properties" in node:
            node["additionalProperties"] = False
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            forbid_other_keys(child)


def violations(document: Any, schema: Any, text: str) -> Iterator[str]:
    validator = jsonschema.Draft202012Validator({**schema, "components": document["components"]})
    for error in validator.iter_errors(json.loads(text)):
        yield f"{error.json_path}: {error.message}"


def differences(document: Any, exchange: Any) -> Iterator[str]:
    operation = document["paths"][exchange["route"]][exchange["method"].lower()]
    status = exchange["status"]
    if status < 400 and exchange["request"].startswith("{"):
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        yield from violations(document, schema, exchange["request"])

    response = operation["responses"].get(str(status) if status < 400 else "default")
    if response is None:
        yield "the status is not declared"
    elif exchange["method"] != "HEAD":
        media_type = exchange["type"].split(";")[0]
        if not any(fnmatch(media_type, declared) for declared in response["content"]):
            yield f"the type {media_type} is not declared"
        elif media_type.endswith("json"):
            schema = response["content"][media_type]["schema"]
            yield from violations(document, schema, exchange["body"])


def main() -> None:
    document, exchanges = (json.loads(Path(name).read_bytes()) for name in sys.argv[1:])
    for schema in document["components"]["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(schema)
    forbid_other_keys(document["components"]["schemas"])
    for exchange in exchanges:
        for difference in differences(document, exchange):
            print(exchange["method"], exchange["route"], exchange["status"], difference)


if __name__ == "__main__":
    main()
