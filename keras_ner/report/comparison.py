"""Several models over several seeds, on one test set."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations

from keras_ner.evaluation.scores import Counts, balanced_accuracy, macro, micro, weighted
from keras_ner.evaluation.significance import ALPHA, compare, holm, seeds_needed
from keras_ner.report.boxplots import draw_boxplots
from keras_ner.report.parts import Entry, Figure, Report, Table, mean_entry, mean_text, number

Runs = Mapping[str, Sequence[Mapping[str, Counts]]]  # each model's runs, each with its counts by label


def comparison_report(runs: Runs) -> Report:
    f1 = {model: [100 * micro(counts).f1 for counts in own] for model, own in runs.items()}
    points = [("Test set", model, value) for model, values in f1.items() for value in values]
    figure = Figure("Micro F1 over seeds", partial(draw_boxplots, points, "Model", "F1 (%)"))
    return Report(_means(runs), _by_label(runs), _tests(f1), figure)


def too_few_seeds(models: int, seeds: int) -> str | None:
    """The warning, if it is due."""
    tests = models * (models - 1) // 2
    if not tests or seeds >= seeds_needed(tests):
        return None
    needed = f"{models} models need {seeds_needed(tests)} or more"
    return f"Too few seeds: with {seeds}, no difference can be significant. {needed}."


def _means(runs: Runs) -> Table:
    columns = ("Precision", "Recall", "F1", "Macro F1", "Weighted F1", "Balanced accuracy")
    rows, entries = [], []
    for model, own in runs.items():
        scores = [(*micro(c), macro(c).f1, weighted(c).f1, balanced_accuracy(c)) for c in own]
        row = [mean_entry(model, column, [100 * run[at] for run in scores]) for at, column in enumerate(columns)]
        entries += row
        rows.append([model, *map(mean_text, row), str(len(own))])
    note = "CoNLL counting, in percent: mean ± standard deviation over the seeds. The first three are micro averages."
    return Table("Scores on the test set", ["", *columns, "Seeds"], rows, entries, [note])


def _by_label(runs: Runs) -> Table:
    gold = {label: counts.gold for own in runs.values() for label, counts in own[0].items() if counts.gold}
    rows, entries = [], []
    for label, count in gold.items():
        row = [mean_entry(model, f"F1 {label}", [100 * c[label].scores.f1 for c in own]) for model, own in runs.items()]
        entries += row
        rows.append([label, *map(mean_text, row), str(count)])
    return Table("F1 by label", ["", *runs, "Entities"], rows, entries)


def _tests(f1: Mapping[str, Sequence[float]]) -> Table:
    seeds, pairs = min(map(len, f1.values())), list(combinations(f1, 2))
    warning = too_few_seeds(len(f1), seeds)
    rows, entries = [], []
    if seeds < 2:
        rows = [[f"{first} vs {second}", "", "", "", "too few seeds to tell"] for first, second in pairs]
    else:
        tests = [compare(f1[first], f1[second]) for first, second in pairs]
        for (first, second), test, p in zip(pairs, tests, holm([test.p_two_sided for test in tests]), strict=True):
            name, (low, high) = f"{first} vs {second}", test.interval
            finding = (
                f"{first if test.effect_size > 0 else second} is better" if p < ALPHA else "no significant difference"
            )
            difference = f"{test.difference:+.2f} [{low:+.2f}, {high:+.2f}]"
            rows.append(
                [
                    name,
                    difference,
                    number(test.p_two_sided, 4),
                    number(p, 4),
                    "too few seeds to tell" if warning else finding,
                ]
            )
            values = {"F1 difference": test.difference, "p two-sided": test.p_two_sided, "p Holm": p}
            entries += [Entry(name, column, None, value, None, seeds) for column, value in values.items()]
    note = (
        f"Two-sided Mann-Whitney tests on micro F1, judged at {ALPHA} after Holm's correction. The difference has "
        "Welch's interval. Both cover the choice of seed, and not that of the test set."
    )
    header = ["", "Difference [95%]", "p", "p, Holm", "Finding"]
    return Table("Differences", header, rows, entries, [*([warning] if warning else []), note])
