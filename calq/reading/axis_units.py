"""The axis's unit, where a file states it. No range tells it: 900 to 1800 may be nm or cm⁻¹."""

import re

_SYMBOLS = {"nm": "nm", "um": "[uµμ]m", "cm-1": r"cm ?\^?[-−._]?1|cm⁻¹|1/cm"}
_NAMES = {"nm": "nanomet(er|re)s?", "um": "micromet(er|re)s?|microns?", "cm-1": "wave ?numbers?"}
_WORDS = {
    unit: re.compile(rf"(?<![^\W\d_])({symbol}|{_NAMES[unit]})(?![^\W_])", re.IGNORECASE)
    for unit, symbol in _SYMBOLS.items()
}
ANY_SYMBOL = "|".join(_SYMBOLS.values())


def stated_unit(*labels: str) -> str | None:
    """The one unit that these labels of an axis name."""
    found = [unit for unit, word in _WORDS.items() if any(word.search(x[:200]) for x in labels)]
    return found[0] if len(found) == 1 else None
