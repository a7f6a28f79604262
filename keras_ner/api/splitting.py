"""`keras_ner.split`"""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from math import isfinite
from pathlib import Path
from typing import get_args

from keras_ner.api.inputs import check_seed, labelled
from keras_ner.corpus.document import Document
from keras_ner.corpus.formats import json_lines
from keras_ner.corpus.reading import Source
from keras_ner.corpus.split import Method, Parts, divide, without_duplicates, without_rare_labels
from keras_ner.corpus.statistics import by_wording, label_counts, labelled_differently
from keras_ner.errors import KerasNerError
from keras_ner.output_file import output_file
from keras_ner.progress import console


def split(
    corpus: Source,
    *,
    out: str | os.PathLike[str] | None = None,
    ratios: Sequence[float] = (70, 10, 20),
    method: Method = "stratified",
    min_mentions: int = 0,
    seed: int = 0,
    overwrite: bool = False,
) -> Parts:
    """The corpus without its duplicates, as (train, dev, test).

    Args:
        out: a folder for `train.jsonl`, `dev.jsonl` and `test.jsonl`. Earlier ones stay, unless `overwrite`.
        ratios: of the three parts. That of dev or test may be 0.
        method: `stratified` gives each label's mentions those ratios. The others are for comparison.
        min_mentions: the entities of a label with fewer are dropped.
    """
    check_seed(seed)
    if len(ratios) != 3 or not all(isfinite(ratio) and ratio >= 0 for ratio in ratios) or not ratios[0]:
        raise KerasNerError("The ratios must be three numbers, such as 70,10,20 or 80,0,20.")
    if method not in get_args(Method):
        raise KerasNerError(f"The method {method!r} is not one of: {', '.join(get_args(Method))}.")
    paths = [] if out is None else [Path(out).expanduser() / f"{name}.jsonl" for name in Parts._fields]
    if not overwrite and (taken := next(filter(Path.exists, paths), None)):
        raise KerasNerError(f"{out} already holds {taken.name}. Choose another folder, or give --overwrite.")

    parts = divide(_prepared(labelled(corpus, outputs=paths), min_mentions), ratios, method, seed)
    for name, ratio, part in zip(Parts._fields, ratios, parts, strict=True):
        if ratio and not part:
            raise KerasNerError(f"The corpus is too small for these ratios: they leave {name} empty.")
    if paths:
        _write_together(parts, paths)
        console.print(f"Wrote {', '.join(map(str, paths))}.")
    return parts


def _prepared(documents: Sequence[Document], min_mentions: int) -> list[Document]:
    distinct = without_duplicates(documents)
    disputed = sum(map(labelled_differently, by_wording(documents))) if len(distinct) < len(documents) else 0
    doubt = f", of which labelled differently: {disputed}. The first with entities stays" if disputed else ""
    console.print(f"Note: duplicates dropped: {len(documents) - len(distinct)}{doubt}.")
    counts = label_counts(distinct)
    rare = [f"{label} ({count})" for label, count in counts.items() if count < min_mentions]
    if len(rare) == len(counts):
        raise KerasNerError(f"No label has {max(min_mentions, 1)} mentions or more.")
    if rare:
        console.print(f"Note: labels dropped for having under {min_mentions} mentions: {', '.join(rare)}.")
    return without_rare_labels(distinct, min_mentions)


def _write_together(parts: Parts, paths: Sequence[Path]) -> None:
    """A new training file beside an old test file would leak, so none is replaced before all are written."""
    with ExitStack() as drafts:
        for part, path in zip(parts, paths, strict=True):
            file = drafts.enter_context(output_file(path))
            file.writelines(line.encode(errors="replace") for line in json_lines.lines(part))
            file.flush()
