"""A text file's encoding and separator."""

import re
from collections import Counter
from functools import lru_cache

import numpy as np

from calq.errors import InputError
from calq.reading.numerals import is_number

_LATIN = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_OTHER_SCRIPTS = ["cp1251", "cp932", "gb18030", "cp949"]
_NOT_LATIN = re.compile(rb"[\x80-\xff]{3}|[\x81-\x9f].[\x81-\x9f]")
_WORD = re.compile(rb"[A-Za-z\x80-\xff][@-\xff ]*")
_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SEPARATORS = "\t;|, "  # The last two also stand inside numbers and names.
_ZEROS = str.maketrans("123456789", "0" * 9)
_POINT_NUMBER = re.compile(r",-?\d*\.\d+(?=,|$)")
_BESIDE_NUMBER = re.compile(r"(?<=\d) *[\t;|,]|[\t;|,](?= *[-.\d])")


def encoding_of(sample: bytes) -> str | None:
    """None if the bytes are no text."""
    import chardet

    # Among thousands of numbers a few words are lost on the detector. Nulls show UTF-16.
    words = sample if b"\0" in sample[:64] else b" ".join(dict.fromkeys(_WORD.findall(sample)))
    # Offered other scripts, it takes the lone accent of "Umidità" for a Cyrillic letter.
    known = _LATIN + _OTHER_SCRIPTS * bool(_NOT_LATIN.search(words))
    found = chardet.detect(
        words, max_bytes=len(words) + 1, include_encodings=known, compat_names=False
    )
    return found["encoding"]


def separator_of(lines: list[str], option: str | None) -> str:
    """csv.Sniffer and CleverCSV fail on ordinary exports: on titles, and on decimal commas."""
    if option:
        separator = _NAMED.get(option.lower(), option)
        if len(separator) != 1 or separator in '"\r\n':
            raise InputError('The option "separator" is one character, tab or space.', "separator")
        return separator
    if lines and (stated := re.match(r'"?sep=([,;|\t])', lines[0])):
        return stated[1]
    opening = [line for line in lines[:400] if line and not line.isspace()]
    if not opening or _is_one_column(opening):
        return "\t"
    # Lines vote by their digits, so that titles and settings cannot outweigh the table.
    ends = np.cumsum(list(map(len, lines)))
    votes: Counter[str] = Counter()
    for at in np.searchsorted(ends, ends[-1] * np.arange(0.95, 0, -0.1)).tolist():
        line = lines[at][:2000].translate(_ZEROS)
        votes[_separator_in(line)] += 1 + 100 * line.count("0") // max(len(line), 1)
    return votes.most_common(1)[0][0]


@lru_cache(maxsize=256)
def _separator_in(line: str) -> str:
    """The least ambiguous of those that stand beside its numbers."""
    line = re.sub(r'"[^"]*"', "0", line)[:300].strip().replace(",\t", ",")
    if len(_POINT_NUMBER.findall(line)) > sum(map(line.count, "\t;|")):
        return ","
    # Numbers with decimal commas, between spaces. The first word may be an id, the last cut short.
    words = line.split()
    if "\t" not in line and ", " not in line and words[1:]:
        numbers = words[-8:-1] if words[9:] else words[1:]
        if all(map(is_number, numbers)) and (
            is_number(words[0]) or sum("," in n for n in numbers) > 1
        ):
            return " "
    marks = "".join(_BESIDE_NUMBER.findall(line)) or line
    return next((separator for separator in _SEPARATORS if separator in marks), "\t")


def _is_one_column(lines: list[str]) -> bool:
    """A name above numbers, whose commas are then decimal marks, or above labels with spaces."""
    if re.search(r"[\t;|,]", lines[0]):
        return False
    if all(is_number(line.strip()) and " " not in line.strip() for line in lines[1:] or ["x"]):
        return True
    if any(re.search(r"[\t;|,]|\d +-?\d", line) for line in lines[::-1]):
        return False
    return len({line.split()[0] for line in lines if " " in line}) < len(lines)
