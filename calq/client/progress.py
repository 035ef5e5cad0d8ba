"""A job's progress on standard error: a bar in a terminal or notebook, a few lines in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn

Watcher = Callable[[dict[str, Any]], None]
_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress_bar(console: Console | None = None) -> Iterator[Watcher]:
    """Gives a function to call with each new status of the job."""
    console = console or Console(stderr=True)
    if not (console.is_interactive or console.is_jupyter):
        yield _Lines(console).show
        return
    bar = Progress(
        SpinnerColumn("line" if console.options.ascii_only else "dots"),
        BarColumn(bar_width=24),
        TaskProgressColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    with bar:
        task = bar.add_task("", total=1)
        yield lambda job: bar.update(
            task, completed=job["progress"]["fraction"], description=activity(job)
        )


class _Lines:
    def __init__(self, console: Console) -> None:
        self._console, self._due = console, time.monotonic() + 1

    def show(self, job: dict[str, Any]) -> None:
        if time.monotonic() >= self._due and job["state"] in ("queued", "running"):
            self._due = time.monotonic() + _SECONDS_BETWEEN_LINES
            self._console.out(
                f"{job['progress']['fraction']:4.0%} {activity(job)}", highlight=False
            )


def activity(job: dict[str, Any]) -> str:
    """What the job is doing, and for how much longer."""
    progress = job["progress"]
    if job["state"] != "running":
        why = f" ({_printable(job['delayed'])})" if job.get("delayed") else ""
        return f"waiting for a worker{why}" if job["state"] == "queued" else job["state"]
    stage = _printable(progress["stage"]) or "starting"
    left = progress["seconds_left"]
    return stage if left is None else f"{stage}, about {duration(left)} left"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _printable(words: str) -> str:
    return "".join(filter(str.isprintable, words))
