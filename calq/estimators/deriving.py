"""Makes an estimator class from a method's declared parameters."""

import inspect
from collections.abc import Iterator
from textwrap import indent
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from calq.errors import choices
from calq.estimators.estimator import Estimator
from calq.estimators.models import Classifier, Regressor
from calq.estimators.selectors import VariableSelector
from calq.estimators.steps import FactorPreprocessor, Preprocessor
from calq.method import Method
from calq.models import MODELS
from calq.preprocessing import STEPS
from calq.selection import SELECTORS


class _Parameter(NamedTuple):
    name: str
    kind: Any
    default: Any
    description: str


_SHARED = {
    parameter.name: parameter
    for parameter in (
        _Parameter(
            "kind",
            str | None,
            None,
            '"calibration" takes y as numbers, "classification" as classes. Left out, y is\n'
            "classes if it is labels, booleans, a pandas category, or the integer codes 0, 1, ...\n"
            "or 1, 2, ... of up to ten classes.",
        ),
        _Parameter(
            "cv",
            str | int | dict | None,
            None,
            'The cross-validation: a name, a spec such as {"method": "monte_carlo"}, or a number\n'
            "of venetian folds (5 by default).",
        ),
        _Parameter(
            "n_jobs",
            int | None,
            None,
            "The threads that share a selector's runs, or the rows to transform or predict; -1 is\n"
            "one for each core. Results do not depend on it.",
        ),
        _Parameter(
            "random_state",
            int | None,
            0,
            "The seed of whatever is random. It gives the numbers of a job with that `seed`.",
        ),
    )
}


def from_tables(module: str) -> dict[str, type[Estimator]]:
    """The classes by name. `module` is where pickle will find them."""
    return {name: _derive(name, module, method, base) for name, method, base in _wanted()}


def _wanted() -> Iterator[tuple[str, type[Method], type[Estimator]]]:
    for step in STEPS:
        by_factor = "factor" in step.model_fields
        yield step.__name__, step, FactorPreprocessor if by_factor else Preprocessor
    for selector in SELECTORS:
        yield selector.__name__, selector, VariableSelector
    for model in MODELS:
        both = model.regresses and model.classifies
        for able, base in ((model.regresses, Regressor), (model.classifies, Classifier)):
            if able:
                yield model.__name__ + (base.__name__ if both else ""), model, base


def _derive(name: str, module: str, method: type[Method], base: type[Estimator]) -> type[Estimator]:
    parameters = [
        _Parameter(key, _plain(field.annotation), field.default, field.description or "")
        for key, field in method.model_fields.items()
        if key not in {"method", *base._fixed}
    ] + [_SHARED[key] for key in base._shared_parameters]
    signature = inspect.Signature(
        [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
        + [
            inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
            for key, kind, default, _ in parameters
        ]
    )
    defaults = {parameter.name: parameter.default for parameter in parameters}

    def __init__(self: Estimator, **given: Any) -> None:
        if unknown := sorted(given.keys() - defaults.keys()):
            wrong = unknown[0]
            raise TypeError(f'{name} has no parameter "{wrong}". {choices(wrong, defaults)}')
        self.__dict__.update(defaults | given)

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    __init__.__qualname__ = f"{name}.__init__"
    namespace = {
        "__module__": module,
        "__doc__": _docstring(method, parameters, base),
        "__init__": __init__,
        "_method_class": method,
    }
    return type(name, (base,), namespace)


def _plain(kind: Any) -> Any:
    """The type without its bounds."""
    parts = get_args(kind)
    if get_origin(kind) is Annotated:
        return parts[0]
    return _plain(parts[0]) | None if parts[1:] == (type(None),) else kind


def _docstring(method: type[Method], parameters: list[_Parameter], base: type[Estimator]) -> str:
    entries = (
        f"{name} : {inspect.formatannotation(kind)}, default={default!r}\n{indent(text, '    ')}"
        for name, kind, default, text in parameters
    )
    summary, notes = (inspect.cleandoc(documented.__doc__ or "") for documented in (method, base))
    return "\n".join([summary, "", "Parameters", "----------", *entries, "", notes])
