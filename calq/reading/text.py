"""A text file as a sheet."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import BinaryIO

import numpy as np

from calq.arrays import Floats
from calq.errors import InputError
from calq.reading import limits
from calq.reading.dialect import encoding_of, separator_of
from calq.reading.numerals import Decimal
from calq.reading.options import ReadOptions
from calq.reading.sheet import JOINT, Cut, Row, Sheet, sampled_cells, take_head

_CHUNK = 2**20
_SPARE_LINES = 10_000


class TextSheet(Sheet):
    separator: str

    def __init__(self, name: str, stream: BinaryIO, options: ReadOptions) -> None:
        self.name, self._options = name, options
        sample, self.length = _survey(stream, name)
        encoding = options.encoding or (encoding_of(sample) if sample else "utf-8")
        if encoding is None:
            raise _not_text(name)
        self.encoding = encoding
        self._number = 0

        blocks = self._read_blocks(stream)
        opening, following = next(blocks, []), next(blocks, [])
        self._all_lines = [] if following else opening
        self.separator = separator_of(opening, options.separator)
        if opening and re.fullmatch(r'"?sep=."?[,;\t]*', opening[0]):
            opening[0] = ""
        between = re.escape(self.separator)
        self._simply_quoted = re.compile(
            f'(?:(?:"[^"{between}]*"|[^"{between}]*){between}){{1,50}}'
        )
        self._lines = chain(opening, following, chain.from_iterable(blocks))

    @cached_property
    def head(self) -> list[Row]:  # type: ignore[override]
        return take_head(map(self._row, self._lines), self._options.header or 0)

    @cached_property
    def decimal(self) -> Decimal:  # type: ignore[override]
        usual = "," if self.separator == ";" else "."
        return Decimal.of(sampled_cells(self.head), self._options.decimal, usual)

    def cuts(self, first: int, span: range) -> Iterator[Cut]:
        yield from (Cut.of(row, span) for row in self.head if row.number >= first)
        for line in self._lines:
            yield self._cut_in_place(line, span) or Cut.of(self._row(line), span)

    def only_numbers(self, first: int, mark: str) -> Floats | None:
        lines = self._all_lines[first - 1 :]
        while lines and not lines[-1]:
            lines.pop()
        if not lines or any(line.count('"') % 2 for line in self._all_lines[:first]):
            return None
        if mark == ",":
            text = "\n".join(lines)
            if "." in text or self.separator == ",":
                return None
            lines = text.replace(",", ".").split("\n")
        if lines[0].isspace():
            return None
        try:
            numbers = np.loadtxt(
                lines, delimiter=self.separator.strip(" ") or None, comments=None, ndmin=2
            )
        except ValueError:
            return None
        return numbers if len(numbers) == len(lines) and np.isfinite(numbers).all() else None

    def _cut_in_place(self, line: str, span: range) -> Cut | None:
        """Most of the time goes here, so the spectrum is not split into Python strings."""
        separator = self.separator
        quoted: list[str] = []
        if separator == " ":
            return None
        if closed := line.rfind('"') + 1:
            # R quotes the ids and labels that come before the numbers.
            if not self._simply_quoted.fullmatch(line, 0, closed + 1):
                return None
            quoted, line = line[:closed].replace('"', "").split(separator), line[closed + 1 :]
        width = len(quoted) + line.count(separator) + 1
        if not len(quoted) <= span.start < span.stop <= width <= limits.COLUMNS:
            return None
        self._number += 1
        before = line.split(separator, span.start - len(quoted))
        inside, *after = before.pop().rsplit(separator, width - span.stop)
        return Cut(
            self._number,
            width,
            list(map(str.strip, quoted + before)),
            inside.replace(separator, JOINT),
            after and list(map(str.strip, after)),
        )

    def _row(self, line: str) -> Row:
        self._number += 1
        number = self._number
        if self.separator == " ":
            line = line.strip().replace("\t", " ")
        else:
            limits.within(line.count(self.separator), limits.COLUMNS, "columns", self.name)
        if '"' not in line or (line.startswith("#") and line.count('"') % 2):
            cells = line.split(self.separator if self.separator != " " else None)
        else:
            cells = self._quoted_cells(line, number)
        limits.within(len(cells), limits.COLUMNS, "columns", self.name)
        return Row(number, list(map(str.strip, cells)))

    def _quoted_cells(self, line: str, number: int) -> list[str]:
        lines = (f"{one}\n" for one in chain([line], self._lines))
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        try:
            cells = next(reader)
            swallowed = any(
                cell.endswith("\n") or cell.count(self.separator) >= max(len(cells) - 1, 2)
                for cell in cells
                if "\n" in cell and self.separator in cell
            )
        except csv.Error:
            swallowed = True
        if swallowed:
            raise InputError(
                f"{self.place(number)}: a quotation mark opens a cell and none closes it. "
                "Remove it or close it."
            )
        return cells

    def _read_blocks(self, stream: BinaryIO) -> Iterator[list[str]]:
        """The lines, many at a time and without their ends."""
        try:
            codec = codecs.lookup(self.encoding).name
            text = io.TextIOWrapper(stream, "utf-8-sig" if codec == "utf-8" else codec)
        except (LookupError, ValueError):
            raise InputError(f'"{self.encoding}" is not an encoding.', "encoding") from None
        count = 0
        try:
            while block := text.read(_CHUNK) + text.readline(limits.LINE_CHARACTERS):
                if "\0" in block:
                    line = count + block.count("\n", 0, block.index("\0")) + 1
                    damage = limits.damaged(self.name, f"line {line} holds a null character")
                    raise _not_text(self.name) if line == 1 else damage
                lines = block.removesuffix("\x1a").split("\n")
                if not lines[-1] and lines[1:]:
                    lines.pop()
                count += len(lines)
                limits.within(
                    len(lines[-1]), limits.LINE_CHARACTERS, "characters in a line", self.name
                )
                limits.within(count // 3, limits.ROWS, "rows", self.name)
                yield lines
        except UnicodeError:
            raise InputError(
                f"{self.name} is not {self.encoding} text throughout, or is cut short. "
                'Save it as UTF-8, or set the option "encoding".',
                "encoding",
            ) from None
        finally:
            if not stream.closed:
                text.detach()  # The stream is the caller's to close.


def _survey(stream: BinaryIO, name: str) -> tuple[bytes, int]:
    """The first stretch that is not plain ASCII, and the number of lines."""
    sample, lines, chunk = b"", 0, b""
    for chunk in iter(lambda: stream.read(_CHUNK), b""):
        if not sample and (not chunk.isascii() or b"\0" in chunk[:64]):
            sample = chunk = chunk + stream.readline(_CHUNK)
        lines += max(chunk.count(b"\n"), chunk.count(b"\r") if b"\r" in chunk else 0)
        limits.within(lines - _SPARE_LINES, limits.ROWS, "rows", name)
    stream.seek(0)
    return sample, lines + (not chunk.rstrip(b"\0").endswith((b"\n", b"\r")))


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} is damaged, or in a format that calq does not read. It reads text tables, Excel, "
        "Parquet, JCAMP-DX, OPUS, OMNIC, SPC and MATLAB files: export it as one of these."
    )
