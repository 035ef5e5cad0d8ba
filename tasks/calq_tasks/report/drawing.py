"""A plot as SVG or PNG bytes, which the same result always gives again."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from PIL import Image

from calq_tasks.report.catalogue import Entry, Plot
from calq_tasks.report.origin import Origin
from calq_tasks.report.plots import PLOTS
from calq_tasks.report.subject import Subject

DPI = 300
_RASTER_DPI = 170  # Of the dense point clouds inside an SVG.
# For scripts that DejaVu lacks. The last comes with matplotlib, and has a sign for every script.
_MORE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Nirmala UI",
    "Arial Unicode MS",
    "Last Resort High-Efficiency",
)
_STYLE = {
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "text.hinting": "no_hinting",  # It is slow, and does nothing for print.
    "text.parse_math": False,
    "axes.formatter.limits": (-3, 6),
    "axes.formatter.useoffset": False,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 8,
    "axes.titley": 1.0,  # Left out, matplotlib measures every label to place the title.
    "legend.borderaxespad": 0.2,
    "legend.columnspacing": 1.0,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.4,
    "lines.linewidth": 1.0,
    "lines.markeredgewidth": 0.7,
    "lines.markersize": 4,
    "xtick.labelsize": 7,
    "xtick.major.width": 0.6,
    "ytick.labelsize": 7,
    "ytick.major.width": 0.6,
    "svg.fonttype": "none",
    "svg.hashsalt": "calq",
}
_SETTINGS = threading.Lock()
_PATH = re.compile(rb'<path d="[^"]*"')
_NEEDLESS = re.compile(rb"(?<=\.\d\d)\d+| \n")


@cache
def _settings() -> dict[Any, Any]:
    installed = {font.name for font in fontManager.ttflist}
    families = ["sans-serif", *(name for name in _MORE_FONTS if name in installed)]
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    return defaults | _STYLE | {"font.family": families}


@contextmanager
def _styled() -> Iterator[None]:
    """matplotlib's settings belong to the process, so threads take turns and put them back."""
    with _SETTINGS, mpl.rc_context(_settings()):
        yield


class Drawing:
    def __init__(self, plot: Plot, result: Entry, details: Entry, origin: Origin | None) -> None:
        unit = origin.unit if origin else None
        subject = Subject(result, plot.target, details[plot.target], plot.rank, unit)
        with _styled():
            self.figure = Figure()
            self.title, self.caption = PLOTS[plot.name](self.figure, subject)

    def svg(self) -> bytes:
        written = BytesIO()
        with _styled():
            self.figure.dpi = _RASTER_DPI
            metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            FigureCanvasSVG(self.figure).print_svg(written, metadata=metadata)
        # A hundredth of a point is finer than any printer, and halves the file.
        return _PATH.sub(lambda path: _NEEDLESS.sub(b"", path[0]), written.getvalue())

    def png(self) -> bytes:
        with _styled():
            self.figure.dpi = DPI
            canvas = FigureCanvasAgg(self.figure)
            canvas.draw()
        image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
        # A plot has few colours: with a palette its file is a third as large, and quicker made.
        image = image.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
        image.putpalette([255 if level > 252 else level for level in image.getpalette() or ()])
        written = BytesIO()
        image.save(written, "png", dpi=(DPI, DPI), compress_level=4)
        return written.getvalue()
