"""A job's CSV table as a data frame that holds what the job wrote."""

import io
import re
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

    table = pd.read_csv(
        io.BytesIO(content),
        dtype=dict.fromkeys(_NAMES | _CLASSES if of_classes else _NAMES, str),
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
        skip_blank_lines=False,
        low_memory=False,
    )
    for name in table.columns:
        if pd.api.types.infer_dtype(table[name]) == "string":
            table[name] = table[name].map(_unguarded, na_action="ignore")
    return table.rename(columns=_unguarded)


def _unguarded(cell: str) -> str:
    return _GUARD.sub("", cell)
