"""A submitted document read into a `JobSpec`, with errors in the submitter's own terms."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from calq.cross_validation import CROSS_VALIDATIONS
from calq.errors import InputError, choices
from calq.method import Declared, Method
from calq.models import MODELS
from calq.preprocessing import STEPS
from calq.selection import SELECTORS
from calq.splits import SPLITS
from calq_tasks.spec import Acceptance, JobSpec, Source
from calq_tasks.sweeps import expand

SWEPT = ("preprocessing", "selection", "models")
TABLES: dict[str, tuple[type[Method], ...]] = {
    "split": SPLITS,
    "cv": CROSS_VALIDATIONS,
    "preprocessing": STEPS,
    "selection": SELECTORS,
    "models": MODELS,
}
_PARTS: dict[str, type[Declared]] = {"acceptance": Acceptance, "source": Source}
_AS_LISTS = {
    "targets": '["protein"]',
    "region": "[[1100, 2400]]",
    "where": '{"instrument": ["m5"]}',
    "split": '{"method": "column", "column": "set", "test": ["test"]}',
    "preprocessing": '[["snv", "detrend"]] for one chain, or [["snv"], ["detrend"]] for two',
    "selection": '["none", "cars"]',
    "models": '["pls"]',
    "designs": "[[30], [30, 70]]",
}
_IN_PLAIN_WORDS = {
    "tuple_type": "should be a list",
    "model_type": "should be an object",
    "model_attributes_type": 'should be an object such as {"method": "NAME"}',
    "union_tag_not_found": 'needs a "method"',
    "too_short": "has too few entries",
    "missing": "is needed",
}


class Origins(dict[str, list[int]]):
    """For each swept field, where each expanded entry stood in the submitted list."""

    def path(self, field: str, position: int) -> str:
        return f"{field}[{self[field][position] if field in self else position}]"


def parse(document: Mapping[str, Any]) -> tuple[JobSpec, Origins]:
    expanded, origins = dict(document), Origins()
    for field in SWEPT:
        if isinstance(document.get(field), list):
            expanded[field], origins[field] = expand(document[field], field)
    try:
        return JobSpec.model_validate(expanded), origins
    except ValidationError as faults:
        raise _explained(faults.errors(include_url=False)[0], origins) from None


def _explained(fault: Any, origins: Origins) -> InputError:
    top, *inner = fault["loc"]
    owner: type[Declared] = _PARTS.get(top, JobSpec)
    methods = {method.spec_name(): method for method in TABLES.get(top, ())}
    path = str(top)
    if inner and top in origins:
        path = origins.path(top, inner.pop(0))
    for part in inner:
        if isinstance(part, int):
            path += f"[{part}]"
        elif part in methods and owner is JobSpec:
            owner = methods[part]
        elif part in owner.model_fields or fault["type"] == "extra_forbidden":
            path += f".{part}"

    if fault["type"] == "extra_forbidden":
        cause = f"unknown field. {choices(str(fault['loc'][-1]), owner.model_fields)}"
    elif fault["type"] == "union_tag_invalid":
        name, path = str(fault["ctx"]["tag"]), f"{path}.method"
        cause = f'there is no method "{name:.80}". {choices(name, methods)}'
    elif fault["type"] == "value_error":
        cause = str(fault["ctx"]["error"])
    elif fault["type"] == "tuple_type" and top in _AS_LISTS:
        cause = f"should be a list, as in {_AS_LISTS[top]}."
    elif fault["type"] in _IN_PLAIN_WORDS:
        cause = f"{_IN_PLAIN_WORDS[fault['type']]}."
    else:
        cause = f"{fault['msg'].removeprefix('Input ')}; got {fault['input']!r:.80}."
    return InputError(f"{path}: {cause}", path)
