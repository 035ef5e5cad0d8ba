"""Ids that differ only in their ending, and are scans of one sample. Apart, they would leak."""

import re
from collections import defaultdict
from itertools import compress
from statistics import median

from calq.dataset import name_key
from calq.reading.numerals import is_number
from calq.reading.parts import Records, quoted
from calq.reading.sample_ids import fixes_a_reference, measured
from calq.reading.vocabulary import id_rank

_ENDING = re.compile(
    r"(?:(?=[ _.#(-])|(?<=[0-9])(?=[a-z]))"
    r"([ _.#-]{1,3}(rep|r|scan)?[ _-]?[0-9]{1,5}|(?<=[0-9])((rep|r)[0-9]{1,2}|[a-z])|[ _-][a-z]"
    r"| ?\([0-9]+\))?(\.(csv|txt|dpt|asd|sam|sp|spa|spc|j?dx))?$",
    re.I,
)
_DAY = re.compile(r"(19|20)\d\d[-.][01]\d[-.][0-3]\d")
_CONDITION = re.compile("temp|humid|time|date", re.I)  # Logged with each scan.
_MOST_SCANS = 12


def less_ending(name: str) -> str:
    """S1 for S1_2, S1.2, S1b and S1-2.spa."""
    ending = _ENDING.search(name, max(len(name) - 20, 1))
    return name[: ending.start()] if ending and not _DAY.fullmatch(name) else name


def tie_replicates(records: Records) -> None:
    """S1_1 and S1_2 become S1 if they share what is known about them."""
    ids = records.ids or []
    columns = [one for one in records.columns.items() if not _CONDITION.search(one[0])]
    if not columns:
        return
    stems = {name: less_ending(name) for name in dict.fromkeys(ids)}
    members: dict[str, list[str]] = defaultdict(list)
    for name, stem in stems.items():
        members[name_key(stem)].append(name)
    if not 3 <= len(members) < len(stems):
        return
    # Among lone samples, pure_1 to pure_20 are no scans, nor are ids of which nothing is known.
    most = max(4, 2 * median(map(len, members.values())))
    known = {name for _, cells in columns for name in compress(ids, cells)}
    groups = [names for names in members.values() if 1 < len(names) <= most]
    tied = {name: stems[names[0]] for names in groups if known & set(names) for name in names}
    if not tied:
        return
    samples = [tied.get(name, name) for name in ids]
    count = len(set(samples))
    shared = {
        name: cells
        for name, cells in columns
        if len(set(zip(samples, cells, strict=True))) == count
    }
    differing = [one for one in columns if one[0] not in shared]
    if any(
        measured(cells)
        or (id_rank(name) is None and _are_amounts(cells) and len(set(cells)) > count)
        for name, cells in differing
    ):
        return

    example = quoted(next(name for name, stem in tied.items() if name != stem))
    mostly = 3 * count <= 2 * len(stems)
    few_scans = len(stems) <= _MOST_SCANS * count
    # Where each stem is a class of its own, as in rye_1 and oats_1, the endings number samples.
    spanning = any(1 < len(set(cells)) < count or _are_amounts(cells) for cells in shared.values())
    numbered = any(re.search(r"\d", name) for name in samples)
    likely = mostly and spanning and (count >= 10 or (few_scans and numbered))
    if likely or fixes_a_reference(samples, columns):
        records.ids = samples
        records.notes.append(
            f"Ids such as {example} that differ only in their ending share their references, so "
            f'they were read as replicates of {count} samples. The option "ids" keeps them apart.'
        )
    elif mostly and few_scans:
        records.notes.append(
            f"Ids such as {example} were read as separate samples. If their endings number the "
            "replicates of a sample, remove the endings, or validation will look too good."
        )


def _are_amounts(cells: list[str]) -> bool:
    """Numbers that are not the codes 1, 2, 3 of classes."""
    kinds = set(cells) - {""}
    codes = all(kind.isdigit() and len(kind) < 9 and int(kind) <= len(kinds) for kind in kinds)
    return len(kinds) > 1 and all(map(is_number, kinds)) and not codes
