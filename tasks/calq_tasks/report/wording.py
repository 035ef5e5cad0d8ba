"""Figures as a reader sees them."""

from math import isfinite

from calq.wording import significant

NONE = "–"
NO_CLASS = "(no class)"


def signed(figure: str) -> str:
    return figure.replace("-", "−")


def number(value: float | None) -> str:
    return NONE if value is None or not isfinite(value) else signed(significant(value))


def fixed(value: float | None, decimals: int = 3) -> str:
    return NONE if value is None else signed(f"{value:z.{decimals}f}")


def percent(share: float | None) -> str:
    return NONE if share is None else f"{100 * share:.1f}\N{NO-BREAK SPACE}%"


def count(value: int | None) -> str:
    return NONE if value is None else f"{value:,}"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def short(text: str, most: int = 32) -> str:
    """A user's name for a plot, which has little room and is XML, with no control characters."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"


def design_name(design: dict) -> str:
    return ", ".join(design["levels"]) + (" with EPO" if design["correction"] == "epo" else "")


def rows_used(rows: dict) -> str:
    def part(name: str) -> str:
        spectra, samples = rows[name], rows[f"{name}_samples"]
        return f"{spectra:,} spectra" + (f" of {samples:,} samples" if samples != spectra else "")

    tested = f", tested on {part('test')}" if rows["test"] else ", with no test set"
    return f"calibrated on {part('calibration')}{tested}"
