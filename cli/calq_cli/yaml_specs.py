"""YAML with JSON's scalars, so that `007`, `no` and `2024-01-05` stay the names that they are."""

import re
from pathlib import Path
from typing import Any

import yaml

from calq.errors import InputError, LimitError

_MOST_VALUES = 500_000  # Aliases let a few lines stand for billions.
_SCALARS = {
    "null": r"null|~|",
    "bool": r"true|True|false|False",
    "int": r"-?(0|[1-9][0-9]*)",
    "float": r"-?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict = {}  # noqa: RUF012


for _name, _pattern in _SCALARS.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_name}", re.compile(f"({_pattern})$"), None)


def load_yaml(content: bytes, path: Path) -> Any:
    try:
        loader = _Loader(content)
        if (root := loader.get_single_node()) is None:
            return None
        _check(root, path)
        return loader.construct_document(root)
    except yaml.MarkedYAMLError as fault:
        raise InputError(f"{_place(path, fault.problem_mark)}: {fault.problem}.") from None
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, KeyError):  # A value may not suit its explicit tag.
        raise InputError(f"{path} is neither JSON nor YAML.") from None


def _check(root: yaml.Node, path: Path) -> None:
    waiting, count = [root], 0
    while waiting:
        node = waiting.pop()
        if isinstance(node, yaml.MappingNode):
            _refuse_repeated_keys(node, path)
            inner = [part for pair in node.value for part in pair]
        else:
            inner = node.value if isinstance(node, yaml.SequenceNode) else []
        waiting += inner
        if (count := count + len(inner)) > _MOST_VALUES:
            raise LimitError(f"{path} expands to over {_MOST_VALUES:,} values.")


def _refuse_repeated_keys(mapping: yaml.MappingNode, path: Path) -> None:
    seen = set()
    for key, _ in mapping.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen:
                raise InputError(f'{_place(path, key.start_mark)}: "{key.value}" is given twice.')
            seen.add(key.value)


def _place(path: Path, mark: Any) -> str:
    return f"{path}, line {mark.line + 1}, column {mark.column + 1}"
