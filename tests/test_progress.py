from types import SimpleNamespace

import pytest

from keras_ner import progress


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)
    monkeypatch.setattr(progress.Bar, "last_line", 0)
    return clock


def test_piped_work_gets_a_line_every_half_minute_with_the_time_left(clock, capsys):
    for _ in progress.track(range(7), "Tagging"):
        clock.now += 10
    assert capsys.readouterr().err == "  Tagging: 3 of 7, 40 s left\n  Tagging: 6 of 7, 10 s left\n"


def test_quick_work_and_a_hidden_bar_print_nothing(clock, capsys):
    for _ in progress.track(range(7), "Quick"):
        clock.now += 1
    with progress.bar("Hidden", 5, hidden=True) as bar:
        clock.now += 100
        bar.advance()
    assert capsys.readouterr().err == ""


def test_resumed_work_is_timed_by_what_is_done_now(clock, capsys):
    with progress.bar("Training", 10, completed=7) as bar:
        clock.now += 40
        bar.advance()
    assert capsys.readouterr().err == "  Training: 8 of 10, 80 s left\n"
