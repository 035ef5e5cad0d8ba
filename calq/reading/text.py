"""A text file as a sheet: its encoding, its separator and its rows."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

import numpy as np

from calq.arrays import Floats
from calq.errors import InputError
from calq.reading import limits
from calq.reading.numerals import Decimal, is_number
from calq.reading.options import ReadOptions
from calq.reading.sheet import JOINT, Cut, Row, Sheet, sampled_cells, spread, take_head

_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_ENCODINGS = (
    (rb"(?s)^.{0,63}\0", ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]),
    (rb"[\x80-\xff]{3}|[\x81\x8d\x8f\x90\x9d]|\x83.\x83", ["utf_8", "cp1251", "cp932", "gb18030"]),
    (rb"", ["utf_8", "cp1252"]),
)
_WORDS = re.compile(rb"[\x80-\xff][^\r\n,;\t\"]*")
_DIGIT = re.compile(r"\d")
_CHUNK, _SAMPLE = 2**20, 2**15
_SPARE_LINES = 10_000


class TextSheet(Sheet):
    separator: str

    def __init__(self, name: str, stream: BinaryIO, options: ReadOptions) -> None:
        self.name = name
        sample, self.length = _survey(stream, name)
        self.encoding = options.encoding or _encoding(sample, name)
        self._number = 0
        self._lines = self._read_lines(stream)

        opening, size = [], 0
        for line in self._lines:
            opening.append(line)
            size += len(line)
            if size > _CHUNK:
                break
        self._all_lines = opening if size <= _CHUNK else []
        self.separator = _separator(opening[:400], options.separator)
        if opening and re.fullmatch(r'"?sep=."?[,;\t]*\n', opening[0]):
            opening[0] = "\n"
        between = re.escape(self.separator)
        self._simply_quoted = re.compile(
            f'(?:(?:"[^"{between}]*"|[^"{between}]*){between}){{1,50}}'
        )
        self._lines = chain(opening, self._lines)
        self.head = take_head(map(self._row, self._lines), options.header or 0)
        usual = "," if self.separator == ";" else "."
        self.decimal = Decimal.of(sampled_cells(self.head), options.decimal, usual)

    def cuts(self, first: int, span: range) -> Iterator[Cut]:
        yield from (Cut.of(row, span) for row in self.head if row.number >= first)
        for line in self._lines:
            yield self._cut_in_place(line, span) or Cut.of(self._row(line), span)

    def only_numbers(self, first: int) -> Floats | None:
        text = "".join(self._all_lines[first - 1 :]).rstrip("\n")
        if self.decimal.mark == ",":
            text = "" if "." in text or self.separator == "," else text.replace(",", ".")
        if not text or any(line.count('"') % 2 for line in self._all_lines[:first]):
            return None
        lines = text.split("\n")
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
        *before, rest = line.split(separator, span.start - len(quoted))
        inside, *after = rest.rsplit(separator, width - span.stop)
        return Cut(
            self._number,
            width,
            [cell.strip() for cell in quoted + before],
            inside.replace(separator, JOINT).rstrip("\n"),
            [cell.strip() for cell in after],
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
        return Row(number, [cell.strip() for cell in cells])

    def _quoted_cells(self, line: str, number: int) -> list[str]:
        reader = csv.reader(
            chain([line], self._lines), delimiter=self.separator, skipinitialspace=True
        )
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

    def _read_lines(self, stream: BinaryIO) -> Iterator[str]:
        try:
            codec = codecs.lookup(self.encoding).name
            text = io.TextIOWrapper(stream, "utf-8-sig" if codec == "utf-8" else codec)
        except (LookupError, ValueError):
            raise InputError(f'"{self.encoding}" is not an encoding.', "encoding") from None
        try:
            for count, line in enumerate(iter(lambda: text.readline(limits.LINE_CHARACTERS), "")):
                if len(line) == limits.LINE_CHARACTERS or count > 3 * limits.ROWS:
                    limits.within(count // 2, limits.ROWS, "rows", self.name)
                    limits.within(len(line) + 1, len(line), "characters in a line", self.name)
                if "\0" in line and not count:
                    raise _not_text(self.name)
                if "\0" in line:
                    raise limits.damaged(self.name, f"line {count + 1} holds a null character")
                yield line.removesuffix("\x1a")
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
    """The words that are not ASCII, and the number of lines.

    Among thousands of numbers a few such words are lost on a detector, so it gets them alone.
    """
    sample, lines = b"", 0
    for index, chunk in enumerate(iter(lambda: stream.read(_CHUNK), b"")):
        lines += chunk.count(b"\n") or chunk.count(b"\r")
        limits.within(lines - _SPARE_LINES, limits.ROWS, "rows", name)
        if index == 0 and b"\0" in chunk[:64]:
            sample = chunk[:_SAMPLE]
        elif len(sample) < _SAMPLE and not chunk.isascii():
            words = _WORDS.findall(chunk + stream.readline(_CHUNK))
            sample += b" ".join(dict.fromkeys(words)) + b" "
    stream.seek(0)
    return sample, lines


def _encoding(sample: bytes, name: str) -> str:
    if not sample:
        return "utf_8"
    from charset_normalizer import from_bytes

    # A few words among thousands of numbers are too little to tell every code page apart.
    likely = next(names for sign, names in _ENCODINGS if re.search(sign, sample))
    found = from_bytes(sample, cp_isolation=likely, threshold=1000)
    best = min(found, key=lambda match: match.encoding != "utf_8", default=None)
    if best is None:
        raise _not_text(name)
    return best.encoding


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} is damaged, or in a format that calq does not read. It reads text tables, Excel, "
        "Parquet, JCAMP-DX, OPUS, OMNIC, SPC and MATLAB files: export it as one of these."
    )


def _separator(lines: list[str], option: str | None) -> str:
    """The one that leaves most numbers whole.

    csv.Sniffer and CleverCSV take decimal commas for separators, and split a column of labels.
    """
    if option:
        separator = _NAMED.get(option.lower(), option)
        if len(separator) != 1 or separator in '"\r\n':
            raise InputError('The option "separator" is one character, tab or space.', "separator")
        return separator
    if lines and (stated := re.match(r'"?sep=([,;|\t])', lines[0])):
        return stated[1]
    filled = [line[:400].strip(" \n") for line in lines if not line.isspace()]
    if not filled or ("," not in filled[0] and _is_one_column(filled)):
        return "\t"
    numeric = [line for line in filled if _DIGIT.search(line) and line[0] != "#"]
    sample = spread((numeric or filled)[::-1], 16)

    def score(separator: str) -> tuple[int, int]:
        rows = [
            next(csv.reader([line], delimiter=separator)) for line in sample if separator in line
        ]
        numbers = [[cell for cell in row if is_number(cell.strip())] for row in rows if row[1:]]
        fewest = 2 if separator == " " else 1  # Names hold spaces, and often end in a number.
        digits = sum(len(cell.strip()) for row in numbers if len(row) >= fewest for cell in row)
        return digits, 0 if separator == " " else len(numbers)

    def splits_most(separator: str) -> bool:
        return 2 * sum(separator in line for line in sample) > len(sample)

    unusual = any(map(splits_most, "\t;|"))
    best = max("\t;|," if unusual else "\t;|, ", key=score)
    return " " if score(best) == (0, 0) and _is_keyed_by_word(filled) else best


def _is_keyed_by_word(lines: list[str]) -> bool:
    """An id and a value on each line, rather than labels such as "olive oil"."""
    return len({line.split()[0] for line in lines if " " in line}) == len(lines)


def _is_one_column(lines: list[str]) -> bool:
    """A name above numbers, whose commas are then decimal marks."""
    return not re.search(r"[\t;|]", lines[0]) and all(
        is_number(line) and " " not in line for line in lines[1:] or ["x"]
    )
