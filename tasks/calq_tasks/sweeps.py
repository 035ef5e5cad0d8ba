"""A spec's `{"sweep": [...]}` values, written out as the alternatives that they stand for."""

from itertools import product
from math import prod
from typing import Any

from calq.errors import InputError, LimitError
from calq_tasks.spec import MOST_CANDIDATES

MOST_DEPTH = 12


def check_depth(node: Any, depth: int = 0) -> None:
    if depth > MOST_DEPTH:
        raise LimitError(f"The spec is nested more than {MOST_DEPTH} levels deep.")
    if isinstance(node, dict | list | tuple):
        for child in node.values() if isinstance(node, dict) else node:
            check_depth(child, depth + 1)


def check_count(candidates: int, field: str | None = None) -> None:
    if candidates > MOST_CANDIDATES:
        raise LimitError(
            f"The sweep has more than the limit of {MOST_CANDIDATES:,} candidates. "
            "Sweep fewer values, or divide it into several jobs.",
            field,
        )


def expand(entries: list[Any], field: str) -> tuple[list[Any], list[int]]:
    """The entries without sweeps, and for each the position of the entry that it came from."""
    check_count(sum(_count(entry, f"{field}[{i}]") for i, entry in enumerate(entries)), field)
    pairs = [(each, i) for i, entry in enumerate(entries) for each in _alternatives(entry)]
    return [each for each, _ in pairs], [origin for _, origin in pairs]


def _count(node: Any, field: str) -> int:
    if isinstance(node, dict) and "sweep" in node:
        if len(node) > 1 or not isinstance(node["sweep"], list) or not node["sweep"]:
            raise InputError(f'{field}: write a sweep as {{"sweep": [7, 15]}}.', field)
        return sum(_count(option, field) for option in node["sweep"])
    if isinstance(node, dict):
        return prod(_count(value, f"{field}.{name}") for name, value in node.items())
    if isinstance(node, list):
        return prod(_count(item, f"{field}[{i}]") for i, item in enumerate(node))
    return 1


def _alternatives(node: Any) -> list[Any]:
    if isinstance(node, dict) and "sweep" in node:
        return [each for option in node["sweep"] for each in _alternatives(option)]
    if isinstance(node, dict):
        choices = product(*map(_alternatives, node.values()))
        return [dict(zip(node, values, strict=True)) for values in choices]
    if isinstance(node, list):
        return [list(items) for items in product(*map(_alternatives, node))]
    return [node]
