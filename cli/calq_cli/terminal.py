"""How anything reaches the terminal. Users' text is never markup there, nor a control sequence."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from calq.wording import significant

# Controls, and the marks that reverse the direction of what follows them.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def text(words: object, style: str = "") -> Text:
    """With each control character spelled out, as in `\\x1b`."""
    return Text(_CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(words)), style)


def say(words: object = "", style: str = "") -> None:
    out.print(text(words, style))


def say_unbroken(words: object) -> None:
    """For a line that will be copied, such as a command or a path."""
    out.print(text(words), soft_wrap=True)


def tell(words: object, style: str = "") -> None:
    """On standard error, which holds whatever is not the answer."""
    err.print(text(words, style), soft_wrap=not err.is_terminal)


def working(words: str) -> AbstractContextManager[object]:
    """A spinner, where someone is watching."""
    return err.status(text(words), spinner="line") if err.is_interactive else nullcontext()


def say_json(document: Any) -> None:
    sys.stdout.write(json.dumps(document) + "\n")


def say_pairs(pairs: Iterable[tuple[str, object]]) -> None:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", overflow="fold")
    grid.add_column(overflow="fold")
    for name, value in pairs:
        grid.add_row(text(name), text(value))
    _say_trimmed(grid)


def say_notes(notes: Iterable[str]) -> None:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style="yellow")
    grid.add_column(overflow="fold")
    for note in notes:
        grid.add_row("Note:", text(note))
    if grid.row_count:
        _say_trimmed(grid)


def say_table(
    header: Sequence[str], rows: Sequence[Sequence[object]], whole: Sequence[int] = ()
) -> None:
    """Numbers stand to the right. Text folds to fit, except in the columns that stay `whole`."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, title in enumerate(header):
        numeric = not any(type(row[position]) is str for row in rows)
        cells = [len(cell(row[position])) for row in rows] if numeric or position in whole else []
        table.add_column(
            text(title),
            justify="right" if numeric else "left",
            overflow="fold",
            width=max(*cells, cell_len(title)) if cells else None,
        )
    for row in rows:
        table.add_row(*(text(cell(value)) for value in row))
    _say_trimmed(table)


def _say_trimmed(table: Table) -> None:
    """Without the spaces that fill each line, which wrap when a window is narrowed."""
    for segments in out.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        out.print(line, soft_wrap=True)


def cell(value: object) -> str:
    if value is None:
        return "-"
    return significant(value) if isinstance(value, float) else str(value)


class Figure(str):
    """A number that is already written out."""


def percent(share: float | None) -> Figure | None:
    return None if share is None else Figure(f"{100 * share:.1f} %")


def fixed(value: float | None, decimals: int) -> Figure | None:
    return None if value is None else Figure(f"{value:z.{decimals}f}")
