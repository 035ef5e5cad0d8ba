"""JCAMP-DX (McDonald and Wilks, 1988): plain and compressed tables, in one block or several."""

import re
from collections.abc import Iterator

import numpy as np

from calq.errors import InputError
from calq.reading import limits
from calq.reading.axis_units import stated_unit
from calq.reading.numerals import Decimal, is_number, numeral, rough_number
from calq.reading.parts import Part, Trace, from_traces, interferogram, quoted
from calq.reading.vocabulary import quantity

Block = dict[str, str]
_AFFN = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)"
_PLAIN_TOKEN = re.compile(rf"{_AFFN}(?:[eE][+-]?\d+)?|[^\s,;]", re.ASCII)
_PACKED_TOKEN = re.compile(rf"{_AFFN}(?:[eE][+-]\d\d)?|[@%A-Za-s]\d*(?:\.\d*)?|[^\s,;]", re.ASCII)
_SQZ = dict(zip("@ABCDEFGHIabcdefghi", map(str, [*range(10), *range(-1, -10, -1)]), strict=True))
_DIF = dict(zip("%JKLMNOPQRjklmnopqr", _SQZ.values(), strict=True))
_DUP = dict(zip("STUVWXYZs", "123456789", strict=True))
_VALUES_PER_BYTE = 20


def read_jcamp(name: str, content: bytes, signal: str | None) -> list[Part]:
    traces: list[Trace] = []
    room = limits.POINTS * 5 + _VALUES_PER_BYTE * len(content)
    text = content.decode("utf-8-sig", errors="replace")
    for block in _blocks(text, name):
        if "NTUPLES" in block:
            raise InputError(
                f"{name} holds NTUPLES, which calq does not read. Export its spectra as XYDATA."
            )
        if "XYDATA" not in block and "XYPOINTS" not in block:
            continue
        if "INTERFEROGRAM" in block.get("DATATYPE", "").upper() and signal != "interferogram":
            raise interferogram(name)
        place = f"{name}, block {len(traces) + 1}" if traces else name
        with limits.refusing(place, ValueError, OverflowError):
            traces.append(_trace(block, place))
        if (room := room - len(traces[-1].y)) < 0:
            limits.within(1 + _VALUES_PER_BYTE, _VALUES_PER_BYTE, "values for each byte", name)
    if not traces:
        raise InputError(f"{name} holds no spectrum: it has neither ##XYDATA nor ##XYPOINTS.")
    return from_traces(traces, name, "JCAMP-DX", "block", signal)


def _blocks(text: str, name: str) -> Iterator[Block]:
    """A block runs from ##TITLE to ##END, and a link block holds others."""
    text = re.sub(r"\$\$.*", "", text.replace("\r\n", "\n").replace("\r", "\n"))
    opened: list[Block] = []
    ended = declared = 0
    for record in re.split(r"(?m)^[ \t]*##", text)[1:]:
        label, _, value = record.partition("=")
        label = re.sub(r"[\s/_-]", "", label).upper()
        if label == "TITLE":
            opened.append({})
            limits.within(len(opened), 10, "levels of blocks", name)
        if label == "END" and opened:
            ended += 1
            yield opened.pop()
        elif opened:
            if label in ("XYDATA", "XYPOINTS") and label in opened[-1]:
                raise limits.damaged(name, "a block has two tables")
            opened[-1][label] = value.strip()
            if label == "BLOCKS" and re.fullmatch("[0-9]{1,9}", value.strip()):
                declared = int(value)
        elif label in ("XYDATA", "XYPOINTS"):
            raise limits.damaged(name, "a block has no ##TITLE")
    # Some programs never close the link block, which is harmless if all its blocks came.
    if any("BLOCKS" not in block for block in opened) or (opened and ended < declared):
        raise limits.damaged(name, "its last ##END is missing")


def _trace(block: Block, place: str) -> Trace:
    form, _, table = (block.get("XYDATA") or block.get("XYPOINTS", "")).partition("\n")
    points = int(_number(block, "NPOINTS"))
    limits.within(points, limits.POINTS, "points in a spectrum", place)
    if "++" in form:
        values, starts = _ordinates(table, points)
        y = np.array(values)
        x = np.linspace(_number(block, "FIRSTX"), _number(block, "LASTX"), len(y))
        _check_abscissas(starts, (x[-1] - x[0]) * _number(block, "XFACTOR", "1") if values else 0)
    elif re.fullmatch(r"\(XY\.\.XY\)", form.replace(" ", "").upper()):
        pairs = np.array(_plain(table)).reshape(-1, 2)
        x, y = pairs[:, 0] * _number(block, "XFACTOR", "1"), pairs[:, 1]
    else:
        raise InputError(f"{place}: calq does not read tables of the form {quoted(form)}.")
    if len(y) != points:
        raise ValueError(f"##NPOINTS is {points}, but it holds {len(y)} values")
    y *= _number(block, "YFACTOR", "1")
    title = " ".join(block["TITLE"].split())
    unit = stated_unit(block.get("XUNITS", ""))
    return Trace(x, y, title, quantity(block.get("YUNITS", "")), _concentrations(block), unit)


def _number(block: Block, label: str, default: str = "") -> float:
    text = (block.get(label) or default).partition("\n")[0].strip()
    if not is_number(text):
        raise ValueError(f"##{label} is missing or is not a number")
    return rough_number(text.replace(",", "."), Decimal())


def _plain(text: str) -> list[float]:
    return [np.nan if token == "?" else float(token) for token in _PLAIN_TOKEN.findall(text)]


def _ordinates(table: str, points: int) -> tuple[list[float], dict[int, str]]:
    """The Y values of an (X++(Y..Y)) table, and the X that starts each line, by its position."""
    lines = [line for line in table.splitlines() if line.strip()]
    values: list[float] = []
    starts = {}
    if not re.search("[@%A-DF-Za-df-s]", table):
        # Decimal commas, as some European installations write them, between spaces.
        commas = "." not in table and all(re.search(r"\d\s+-?\d+,\d", line) for line in lines[:3])
        for line in lines:
            numbers = _plain(line.replace(",", ".") if commas else line)
            starts[len(values)] = "".join(map(str, numbers[:1]))
            values += numbers[1:]
        return values, starts

    checked = False
    for number, line in enumerate(lines, 1):
        before, tokens = len(values), _PACKED_TOKEN.findall(line)
        starts[before] = "".join(tokens[:1])
        ends_in_difference = _unpack(tokens[1:], values, points + 1)
        if checked and len(values) > before:
            # After differences, the next line repeats the last value as a check.
            repeated = values.pop(before)
            only_check = number == len(lines) and len(values) == before
            if not only_check and abs(repeated - values[before - 1]) > 1e-6 * abs(repeated) + 1e-9:
                raise ValueError(f"line {number} of the table fails its Y check")
        checked = ends_in_difference
    return values, starts


def _check_abscissas(starts: dict[int, str], direction: float) -> None:
    """The lines' own X must run evenly, and the header's way. Programs round and scale them."""
    known = [(at, float(x)) for at, x in starts.items() if re.fullmatch(_AFFN, x)]
    if len(known) < 4:
        return
    at, x = np.array(known[:-1]).T  # The last line may be only a check.
    even = np.interp(at, at[[0, -1]], x[[0, -1]])
    slack = abs(x[-1] - x[0]) * (0.01 + 1.5 / max(at[-1], 1)) + (0 if (x % 1).any() else 1)
    if (x[-1] - x[0]) * direction < 0 or np.abs(x - even).max() > slack:
        raise ValueError("the X of its lines do not run evenly from ##FIRSTX to ##LASTX")


def _unpack(tokens: list[str], values: list[float], most: int) -> bool:
    """Append one line's values, and say whether it ends in a difference."""
    step: float | None = None
    for token in tokens:
        letter, digits = token[0], token[1:]
        if (letter in _DIF or letter in _DUP) and not values:
            raise ValueError("the table starts with a difference or a repeat")
        if letter in _DIF:
            step = float(_DIF[letter] + digits)
            values.append(values[-1] + step)
        elif letter in _DUP:
            repeats = int(_DUP[letter] + digits[:12]) - 1
            if len(values) + repeats > most:
                raise ValueError("a run of repeats is longer than ##NPOINTS allows")
            last = values[-1]
            values.extend(last + (step or 0) * count for count in range(1, repeats + 1))
        else:
            step = None
            values.append(np.nan if token == "?" else float(_SQZ.get(letter, letter) + digits))
    return step is not None


def _concentrations(block: Block) -> dict[str, str]:
    """##CONCENTRATIONS holds (name, value, unit) for each reference."""
    found = re.findall(r"\(([^,()]*),([^,()]*)(?:,[^()]*)?\)", block.get("CONCENTRATIONS", ""))
    return {
        name.strip(" <>\n"): numeral(rough_number(value.strip(), Decimal()))
        for name, value in found
        if is_number(value.strip())
    }
