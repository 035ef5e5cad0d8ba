"""A spec from a JSON or YAML file."""

import json
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from calq.errors import InputError, LimitError

_MOST_SPEC_BYTES = 4 * 2**20


def read_spec(path: Path) -> dict[str, Any]:
    with path.open("rb") as stream:
        content = stream.read(_MOST_SPEC_BYTES + 1)
    if len(content) > _MOST_SPEC_BYTES:
        raise LimitError(f"{path} is over 4 MiB, which no spec is. Is it the right file?")
    try:
        spec = _parsed(content, path)
    except RecursionError:
        raise LimitError(f"{path} is nested more deeply than any spec.") from None
    if not isinstance(spec, dict):
        raise InputError(f'{path} should hold a spec, such as {{"targets": ["protein"]}}.')
    return spec


def _parsed(content: bytes, path: Path) -> Any:
    try:
        return json.loads(content, object_pairs_hook=partial(_fields, path))
    except json.JSONDecodeError as fault:
        if path.suffix.lower() == ".json":
            place = f"line {fault.lineno}, column {fault.colno}"
            raise InputError(f"{path}, {place}: {fault.msg}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not Unicode text. Save it as UTF-8.") from None
    from calq_cli.yaml_specs import load_yaml

    return load_yaml(content, path)


def _fields(path: Path, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise InputError(f'{path}: "{name}" is given twice.')
    return fields
