"""Progress bars with the time left, on standard error."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

T = TypeVar("T")

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    MofNCompleteColumn(),
    TimeRemainingColumn(),
    TextColumn("left"),
    console=console,
    transient=True,
    refresh_per_second=2,
    speed_estimate_period=24 * 3600,  # one step of the outermost bar is a whole run
)


class Bar:
    def __init__(self, task: TaskID) -> None:
        self._task = task

    def advance(self) -> None:
        _bars.advance(self._task)


@contextmanager
def bar(description: str, total: int, completed: int = 0) -> Iterator[Bar]:
    """A bar below those already shown. Nothing is drawn unless standard error is a terminal."""
    outermost = not _bars.task_ids and console.is_terminal
    task = _bars.add_task(description, total=total, completed=completed)
    _bars.advance(task, 0)  # starts the clock of the estimate
    if outermost:
        _bars.start()
    try:
        yield Bar(task)
    finally:
        _bars.remove_task(task)
        if outermost:
            _bars.stop()


def track(items: Iterable[T], description: str) -> Iterator[T]:
    listed = list(items)
    with bar(description, len(listed)) as shown:
        for item in listed:
            yield item
            shown.advance()
