"""The axis's unit, where a file states it. No range tells it: 900 to 1800 may be nm or cm⁻¹."""

import re

_SPELLINGS = {
    "nm": "nm|nanomet(er|re)s?",
    "um": "[uµμ]m|micromet(er|re)s?|microns?",
    "cm-1": r"cm ?\^?[-−._]?1|cm⁻¹|1/cm|wave ?numbers?",
}
_WORDS = {
    unit: re.compile(rf"(?<![^\W\d_])({words})(?![^\W_])", re.IGNORECASE)
    for unit, words in _SPELLINGS.items()
}


def stated_unit(*labels: str) -> str | None:
    """The one unit that these labels of an axis name."""
    found = [unit for unit, word in _WORDS.items() if any(word.search(x[:200]) for x in labels)]
    return found[0] if len(found) == 1 else None
