"""The report as one HTML file, which holds its plots and needs no script."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from calq_tasks.report.catalogue import Entry, Plot, plots_of
from calq_tasks.report.drawing import Drawing
from calq_tasks.report.origin import Origin, data_name, facts
from calq_tasks.report.plots.panels import HALF
from calq_tasks.report.sections import CHAPTERS
from calq_tasks.report.sections.parts import Section, Table
from calq_tasks.report.subject import Subject

MOST_BYTES = 9_500_000
_AROUND_A_PICTURE = 2000  # Its caption and tags.
_MOST_LISTED = 100
_SPEC_FIELD = re.compile(r"`([a-z_.]+)`")
_TYPES = {"svg": "image/svg+xml", "png": "image/png"}


@dataclass
class Picture:
    plot: Plot
    drawing: Drawing
    source: str
    downloads: dict[str, str] = field(default_factory=dict)

    @property
    def wide(self) -> bool:
        return self.drawing.figure.get_figwidth() > HALF


def page(result: Entry, details: Entry, origin: Origin | None) -> bytes:
    subjects = [Subject(result, name, details[name]) for name in result["targets"]]
    chapters = [CHAPTERS[result["spec"]["kind"]](subject) for subject in subjects]
    plots = plots_of(result)
    spec, whole = _spec_text(result["spec"])
    about = {
        "facts": facts(result["spec"], origin),
        "data": data_name(result["spec"]["dataset"], origin),
        "job": origin and origin.job,
    }

    def filled(pictures: list[Picture]) -> bytes:
        targets = [
            {
                "name": subject.name,
                "found": subject.target,
                "chapter": chapter,
                "sections": [_laid_out(s, subject.name, pictures) for s in chapter.sections],
                "undrawn": [p.stem for p in plots[len(pictures) :] if p.target == subject.name],
            }
            for subject, chapter in zip(subjects, chapters, strict=True)
        ]
        text = _template().render(
            result=result, targets=targets, spec=spec, whole_spec=whole, **about
        )
        return text.encode(errors="replace")

    drawn = ((plot, Drawing(plot, result, details, origin)) for plot in plots)
    return filled(_pictures(drawn, MOST_BYTES - len(filled([]))))


def _pictures(drawn: Iterable[tuple[Plot, Drawing]], room: int) -> list[Picture]:
    """As many as there is room for; what is left goes to the copies that links can save."""
    pictures: list[Picture] = []
    for plot, drawing in drawn:
        source = _embedded(drawing.svg(), "svg")
        if (room := room - len(source) - _AROUND_A_PICTURE) < 0:
            return pictures
        pictures.append(Picture(plot, drawing, source))
    for form in _TYPES:
        for picture in pictures:
            copy = picture.source if form == "svg" else _embedded(picture.drawing.png(), form)
            if (room := room - len(copy)) < 0:
                return pictures
            picture.downloads[form] = copy
    return pictures


def _embedded(content: bytes, form: str) -> str:
    return f"data:{_TYPES[form]};base64,{b64encode(content).decode()}"


def _laid_out(section: Section, target: str, pictures: list[Picture]) -> tuple[str, list[Any]]:
    parts: list[Table | Picture] = []
    for part in section.parts:
        if isinstance(part, Table):
            parts += [part] if part.rows else []
        else:
            names = (part,) if isinstance(part, str) else part
            parts += [p for p in pictures if p.plot.target == target and p.plot.name in names]
    return section.title, parts


def _spec_text(spec: Entry) -> tuple[str, bool]:
    """JSON with a line for each field or method, and whether it is complete."""

    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    lines, whole = [], True
    for name, value in spec.items():
        if name in ("preprocessing", "selection", "models", "designs") and len(value) > 1:
            items = [text(item) for item in value[:_MOST_LISTED]]
            if left_out := len(value) - len(items):
                items.append(f"… and {left_out:,} more")
                whole = False
            lines.append(f"  {text(name)}: [\n    " + ",\n    ".join(items) + "\n  ]")
        else:
            lines.append(f"  {text(name)}: {text(value)}")
    return "{\n" + ",\n".join(lines) + "\n}", whole


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("calq_tasks.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["around_fields"] = _SPEC_FIELD.split
    return environment.get_template("report.html")
