"""What a user may say about their files, in place of each guess that the reader makes.

Every option is one word, so that it reads the same as a keyword, a form field and a flag.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from calq.errors import InputError, choices
from calq.method import Declared

Name = Annotated[str, Field(max_length=1000, coerce_numbers_to_str=True)]


class ReadOptions(Declared):
    """Overrides for the reader's guesses. Most files need none."""

    layout: Literal["rows", "columns"] | None = None
    """Whether a table has one spectrum in each row or in each column."""
    ids: Name | None = None
    """The column that holds the sample ids, or `none` to make each row its own sample."""
    spectra: Name | None = None
    """The first and last column of the spectra, by name or by number, as in `1100:2498`."""
    header: Annotated[int, Field(ge=0, le=10_000)] | None = None
    """The row that holds the column names, counted from 1; 0 if there is none."""
    sheet: Name | None = None
    """The workbook's sheets to read, separated by commas."""
    signal: Name | None = None
    """What to read from a file that holds several things: a column, a block or a variable."""
    references: Name | None = None
    """The file, sheet or variable that holds the reference values."""
    join: Literal["id", "order"] | None = None
    """Whether references are matched to spectra by sample id or by row order."""
    missing: Name | None = None
    """Further spellings of a missing reference value, separated by commas, as in `-999,0`."""
    resample: bool = False
    """Interpolate spectra that have different axes onto the range that they share."""
    unit: Literal["nm", "um", "cm-1"] | None = None
    """The axis's unit, which labels the plots. Nothing is converted."""
    separator: Annotated[str, Field(max_length=5)] | None = None
    """The character between a text file's cells, or `tab` or `space`."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark of a text file's numbers."""
    encoding: Annotated[str, Field(max_length=40)] | None = None
    """A text file's encoding, such as `cp1252` or `shift_jis`."""

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> "ReadOptions":
        """A form's empty fields count as left out."""
        try:
            return cls(**{name: value for name, value in given.items() if value not in (None, "")})
        except ValidationError as invalid:
            fault = invalid.errors()[0]
            name = str(fault["loc"][0])
            if name not in cls.model_fields:
                known = choices(name, cls.model_fields)
                raise InputError(f'There is no option "{name}". {known}', name) from None
            raise InputError(f'The option "{name}" is wrong: {fault["msg"]}.', name) from None
