"""Messages, and progress bars with the time left, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from keras_ner.phrases import duration, printable

SECONDS_BETWEEN_LINES = 30  # of progress, where no bar can be drawn


class _Messages(Console):
    """A message may quote a label, an id or a file's name, so each is one line without control characters."""

    def print(self, *objects: Any, **options: Any) -> None:
        parts = []
        for part in objects:
            if isinstance(part, str):
                part = printable(part)
            parts.append(part)
        super().print(*parts, **options)


console = _Messages(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    MofNCompleteColumn(),
    TimeRemainingColumn(),
    TextColumn("left"),
    console=console,
    transient=True,
    redirect_stdout=bool(sys.stdout and sys.stdout.isatty()),  # what is piped must not end up above the bars
    refresh_per_second=2,
    speed_estimate_period=24 * 3600,  # one step of the outermost bar is a whole run
)


class Bar:
    """What `bar` gives."""

    last_line = 0.0  # when any bar last printed one

    def __init__(self, task: TaskID) -> None:
        self._task = next(known for known in _bars.tasks if known.id == task)
        self._started = time.monotonic()
        self._done_before = self._task.completed

    def advance(self) -> None:
        """Count one more step as done."""
        task = self._task
        _bars.advance(task.id)
        now = time.monotonic()
        is_due = now - max(self._started, Bar.last_line) >= SECONDS_BETWEEN_LINES
        if is_due and task.visible and task.remaining and not console.is_interactive:
            seconds_left = (now - self._started) / (task.completed - self._done_before) * task.remaining
            console.print(f"  {task.description}: {task.completed} of {task.total}, {duration(seconds_left)} left")
            Bar.last_line = now


@contextmanager
def bar(description: str, total: int, completed: int = 0, *, hidden: bool = False) -> Iterator[Bar]:
    """A bar below those already shown. If standard error is no terminal, it gets a line now and then instead.

    Args:
        description: shown before the bar.
        total: the number of steps.
        completed: those already done.
        hidden: whether to show nothing.
    """
    starts_the_display = console.is_interactive and not hidden and not _bars.live.is_started
    task = _bars.add_task(printable(description), total=total, completed=completed, visible=not hidden)
    _bars.advance(task, 0)  # starts the clock of the estimate
    if starts_the_display:
        _bars.start()
    try:
        yield Bar(task)
    finally:
        _bars.remove_task(task)
        if starts_the_display:
            _bars.stop()


def track[T](items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """The `items`, with a bar that has this `description` and a step for each.

    Given their `total`, they are made one at a time.
    """
    if total is None:
        items = list(items)
        total = len(items)
    with bar(description, total) as shown:
        for item in items:
            yield item
            shown.advance()
