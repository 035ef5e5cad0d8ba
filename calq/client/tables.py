"""A job's CSV table as a data frame that holds what the job wrote."""

import io
import re
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# The apostrophes that calq.writing puts before what a spreadsheet would run.
_GUARD = re.compile(r"(?:^|(?<=[;\t\r\n]))'(?=[ \"]*[=+\-@＝＋－＠])|^'(?=[\t\r\n])")
_NAMES = {"target", "sample", "label", "class", "level", "design", "model_id"}
_CLASSES = {"reference", "predicted", "out_of_fold"}


def read_table(content: bytes, of_classes: bool) -> "pd.DataFrame":
    """Names are text even where they look like numbers, booleans or missing values."""
    import pandas as pd

    table = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False, na_values=[""])
    names = _NAMES | _CLASSES if of_classes else _NAMES
    columns = {
        _unguarded(title): _text(cells) if title in names else _typed(cells)
        for title, cells in table.items()
    }
    return pd.DataFrame(columns)


def _typed(cells: "pd.Series") -> "pd.Series":
    """`astype` keeps a number's last bit, which the parser of older pandas does not."""
    if cells.isin(["True", "False"]).all():
        return cells == "True"
    for kind in ("int64", "float64"):
        with suppress(ValueError, TypeError, OverflowError):
            return cells.astype(kind)
    return _text(cells)


def _text(cells: "pd.Series") -> "pd.Series":
    return cells.map(_unguarded, na_action="ignore")


def _unguarded(cell: str) -> str:
    return _GUARD.sub("", cell)
