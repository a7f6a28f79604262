"""Box plots of F1 over seeds (Silva, section 5.7.1)."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from keras_ner.experiments.cell import Cell
from keras_ner.report.parts import Figure


def f1_boxplots(cells: Sequence[Cell], title: str) -> Figure | None:
    """A panel per scenario and a box per model, with every run as a dot."""
    stored = [cell for cell in cells if cell.records]
    return Figure(title, partial(_draw, stored)) if stored else None


def _draw(cells: Sequence[Cell], figure: Any) -> None:
    import pandas as pd
    import seaborn as sns
    from matplotlib.lines import Line2D

    runs = pd.DataFrame(
        [(cell.scenario.name, cell.model, f1) for cell in cells for f1 in cell.values()],
        columns=["Scenario", "Model", "F1 on MiniHAREM (%)"],
    )
    models = runs["Model"].unique()
    colours = dict(zip(models, sns.color_palette("colorblind", len(models)), strict=True))
    mean: dict[str, Any] = {"marker": "D", "markerfacecolor": "white", "markeredgecolor": "black", "markersize": 7}
    scenarios = runs.groupby("Scenario", sort=False)
    for axes, (scenario, rows) in zip(figure.subplots(1, len(scenarios), squeeze=False)[0], scenarios, strict=True):
        data = {"data": rows, "x": "Model", "y": "F1 on MiniHAREM (%)", "ax": axes}
        sns.boxplot(**data, hue="Model", palette=colours, width=0.5, showfliers=False, showmeans=True, meanprops=mean)
        sns.swarmplot(**data, color="black", size=4, warn_thresh=1)
        axes.set_title(f"{str(scenario).capitalize()} scenario")
        axes.grid(axis="y", alpha=0.3)
        axes.set_axisbelow(True)
    keys = [
        Line2D([], [], linestyle="", marker="o", color="black", markersize=4, label="one run"),
        Line2D([], [], linestyle="", label="mean", **mean),
    ]
    axes.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
