"""The figures of scores, counts and training histories. Each function gives None where there are no runs to draw."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from keras_ner.experiments.study import METRICS, Cell, findings
from keras_ner.palette import BLUE, ORANGE, colour
from keras_ner.phrases import printable
from keras_ner.report.parts import Figure, Score

_LEGEND_BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
_MEAN_MARKER: dict[str, Any] = {"marker": "D", "markerfacecolor": "white", "markeredgecolor": "black", "markersize": 7}
_LINE_STYLES = ({"color": BLUE}, {"color": ORANGE, "linestyle": "--"})
_MOST_BARS = 40
_FEWEST_FOR_A_BOX = 5  # runs. Quartiles of fewer would suggest a spread that nobody has measured


def f1_boxplots(cells: Sequence[Cell], title: str, test_set: str = "") -> Figure | None:
    """A box for each model's F1, if it has five runs, and every run as a dot (Silva, section 5.7.1).

    Args:
        cells: each model in each scenario.
        title: the figure's.
        test_set: the name of the one panel. By default the test set is MiniHAREM, with a panel for each scenario.
    """
    points = []
    for cell in cells:
        for f1 in cell.values():
            points.append((test_set or _scenario_title(cell), printable(cell.model), f1))
    y_label = "F1 (%)" if test_set else "F1 on MiniHAREM (%)"
    if not points:
        return None
    return Figure(title, partial(_draw_boxplots, points, "Model", y_label))


def score_boxplots(cells: Sequence[Cell], title: str) -> Figure | None:
    """Under the `title`, a box for each metric of one model's `cells`."""
    points = []
    for cell in cells:
        for metric in cell.columns:
            points += [(_scenario_title(cell), metric, value) for value in cell.values(metric)]
    if not points:
        return None
    return Figure(title, partial(_draw_boxplots, points, "Metric", "Score on MiniHAREM (%)"))


def _scenario_title(cell: Cell) -> str:
    return f"{cell.scenario.name.capitalize()} scenario"


def _draw_boxplots(points: Sequence[tuple[str, str, float]], x: str, y: str, figure: Any) -> None:
    """A point is its panel, its box and its value."""
    import pandas as pd
    import seaborn as sns
    from matplotlib.lines import Line2D

    runs = pd.DataFrame(points, columns=["Panel", x, y])
    boxes = runs[x].unique()
    colours = {box: colour(index) for index, box in enumerate(boxes)}
    panels = runs.groupby("Panel", sort=False)
    all_axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (panel, rows) in zip(all_axes, panels, strict=True):
        plot = {"x": x, "y": y, "order": rows[x].unique(), "ax": axes}
        with_a_box = rows[rows.groupby(x)[y].transform("size") >= _FEWEST_FOR_A_BOX]
        if len(with_a_box):
            sns.boxplot(
                with_a_box,
                **plot,
                hue=x,
                palette=colours,
                width=0.5,
                showfliers=False,
                legend=False,
                saturation=1,
                boxprops={"alpha": 0.6},
            )
        sns.swarmplot(rows, **plot, color="black", size=4, warn_thresh=1, zorder=4)
        means = rows.groupby(x, sort=False)[y].mean()
        axes.plot(range(len(means)), means, linestyle="", zorder=3, **_MEAN_MARKER)
        for name in axes.get_xticklabels():
            name.set_parse_math(False)  # a model may be named after a user's file
            if len(boxes) > 4:
                name.set(rotation=25, ha="right")
        axes.set(title=str(panel), xlim=(-0.5, len(means) - 0.5))
        axes.grid(axis="y", alpha=0.3)
        axes.set_axisbelow(True)
    keys = [
        Line2D([], [], linestyle="", marker="o", color="black", markersize=4, label="one run"),
        Line2D([], [], linestyle="", label="mean", **_MEAN_MARKER),
    ]
    all_axes[-1].legend(handles=keys, **_LEGEND_BESIDE)


def class_dots(cells: Sequence[Cell], title: str) -> Figure | None:
    """Under the `title`, each label's scores in the typical run of each of the `cells`."""
    typical = [cell.typical_run() for cell in cells if cell.records]
    if not typical:
        return None
    return Figure(title, partial(_draw_class_dots, typical))


def _draw_class_dots(cells: Sequence[Cell], figure: Any) -> None:
    """A panel for each metric, a row for each label, and a mark with its value for each model."""
    figure.set_size_inches(10, 5.6)
    labels = cells[0].scenario.labels
    metrics = [metric for metric in METRICS if metric in cells[0].columns]
    panels = figure.subplots(1, len(metrics), squeeze=False, sharey=True)[0]
    for axes, metric in zip(panels, metrics, strict=True):
        for index, cell in enumerate(cells):
            values = [cell.label_values(label, metric)[0] for label in labels]
            heights = [row + 0.4 * (index - (len(cells) - 1) / 2) for row in range(len(labels))]
            axes.hlines(heights, 0, values, color=colour(index), lw=1)
            axes.plot(values, heights, "os"[index % 2], color=colour(index), label=cell.model, clip_on=False)
            for value, height in zip(values, heights, strict=True):
                axes.text(value + 3.5, height, f"{value:.0f}", va="center", fontsize=9)
        axes.set(xlabel=f"{metric} (%)", xlim=(0, 105))
    panels[0].set_yticks(range(len(labels)), labels)
    panels[0].invert_yaxis()
    panels[-1].legend(**_LEGEND_BESIDE)


def gaps(scores: Mapping[str, Sequence[Score]], tolerance: float) -> Figure:
    """A row for each table's `scores`, with a mark at each gap, and a band as wide as the `tolerance` either way."""
    return Figure("How close we come to Silva's scores", partial(_draw_gaps, scores, tolerance))


def _draw_gaps(scores: Mapping[str, Sequence[Score]], tolerance: float, figure: Any) -> None:
    figure.set_size_inches(10, 5.2)
    axes = figure.subplots()
    kinds: dict[bool, dict[str, Any]] = {
        True: {"marker": "o", "color": BLUE, "label": "her protocol"},
        False: {"marker": "s", "color": ORANGE, "fillstyle": "none", "label": "another encoder\nor budget"},
    }
    for at_protocol, style in kinds.items():
        marks = []
        for row, of_a_table in enumerate(scores.values()):
            marks += [(score.gap, row) for score in of_a_table if score.at_protocol == at_protocol]
        marks = [(gap, row) for gap, row in marks if gap is not None]
        axes.plot([gap for gap, _ in marks], [row for _, row in marks], linestyle="", markersize=8, **style)
    axes.axvspan(-tolerance, tolerance, color="0.9", zorder=0, label=f"within {tolerance:g} point")
    axes.axvline(0, color="0.4", lw=1, zorder=1)
    axes.set_yticks(range(len(scores)), list(scores))
    axes.set_xlabel("Our F1 minus hers, in points")
    axes.invert_yaxis()
    axes.grid(axis="y", alpha=0.3)
    axes.legend(**_LEGEND_BESIDE)


def confusion_map(cells: Sequence[Cell], title: str) -> Figure | None:
    """Under the `title`, the confusions of the `cells`' first run."""
    grid = findings(cells)
    if not grid:
        return None
    return Figure(title, partial(_draw_confusions, grid))


def _draw_confusions(grid: Mapping[str, Mapping[str, int]], figure: Any) -> None:
    import pandas as pd
    import seaborn as sns

    figure.set_figheight(6.5)
    axes = figure.subplots()
    tokens = pd.DataFrame(grid).T
    shares = 100 * tokens.div(tokens.sum(axis=1).clip(lower=1), axis=0)  # O's count would drown every other colour
    key = {"label": "Share of the gold class's tokens (%)"}
    sns.heatmap(shares, annot=tokens, fmt="d", annot_kws={"size": 8}, cmap="Blues", vmax=100, cbar_kws=key, ax=axes)
    axes.set(xlabel="Predicted class", ylabel="Gold class")
    axes.tick_params(rotation=0)


def mention_bars(totals: Mapping[str, int], title: str, threshold: int) -> Figure | None:
    """Under the `title`, a bar for each label's `totals`, and a line at the `threshold` of rare labels."""
    if not totals:
        return None
    return Figure(title, partial(_draw_mentions, totals, threshold))


def _draw_mentions(totals: Mapping[str, int], threshold: int, figure: Any) -> None:
    labels = list(totals)[:_MOST_BARS]
    figure.set_figheight(max(4.8, 1.5 + 0.2 * len(labels)))
    axes = figure.subplots()
    key = f"{threshold} mentions, needed from Table 5 on"
    axes.axvline(threshold, color=ORANGE, linestyle="--", zorder=0, label=key)
    bars = axes.barh(range(len(labels)), [totals[label] for label in labels], color=BLUE)
    axes.bar_label(bars, padding=4, bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5})
    axes.set_yticks(range(len(labels)), list(map(printable, labels)), parse_math=False)
    axes.set_xlabel("Mentions")
    axes.set_ylabel("Label" if len(totals) <= _MOST_BARS else f"The {_MOST_BARS} most frequent labels")
    axes.margins(x=0.08, y=0.01)
    axes.invert_yaxis()
    axes.legend(loc="lower right", frameon=False)


class Panel(NamedTuple):
    """One plot of `curves`."""

    title: str
    y_label: str
    lines: Mapping[str, tuple[Cell, str]]  # by name, one or two: a cell, and a key in its runs' histories


def curves(panels: Sequence[Panel], title: str, *, log: bool = False) -> Figure | None:
    """Under the `title`, the `panels` with a line for each run, by epoch. With `log`, on a logarithmic scale."""
    drawn = []
    for panel in panels:
        if any(cell.records for cell, _ in panel.lines.values()):
            drawn.append(panel)
    if not drawn:
        return None
    return Figure(title, partial(_draw_curves, drawn, log))


def _draw_curves(panels: Sequence[Panel], log: bool, figure: Any) -> None:
    from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

    all_axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, panel in zip(all_axes, panels, strict=True):
        for (name, (cell, key)), style in zip(panel.lines.items(), _LINE_STYLES, strict=False):
            histories = [record.history for record in cell.records if key in record.history[0]]
            for index, history in enumerate(histories):
                epochs = range(1, len(history) + 1)
                values = [epoch[key] for epoch in history]
                marker = "o" if len(history) <= 10 else ""
                axes.plot(epochs, values, lw=1, ms=3, marker=marker, label=None if index else name, **style)
        axes.set(title=panel.title, xlabel="Epoch", ylabel=panel.y_label)
        if log:
            axes.set_yscale("log")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter(NullFormatter())
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
        if axes.lines:
            axes.legend()
