"""`keras_ner.split`"""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from math import isfinite
from pathlib import Path
from typing import Any, get_args

from keras_ner.api.inputs import check_seed, labelled
from keras_ner.corpus.document import Document
from keras_ner.corpus.reading import Source
from keras_ner.corpus.split import (
    RATIOS,
    Method,
    Split,
    split_corpus,
    split_in_folds,
    without_duplicates,
    without_rare_labels,
)
from keras_ner.corpus.statistics import by_wording, label_counts, labelled_differently
from keras_ner.corpus.writing import write
from keras_ner.errors import KerasNerError
from keras_ner.output_file import output_folder
from keras_ner.phrases import listed
from keras_ner.progress import console

_FILES = [f"{name}.jsonl" for name in Split._fields]


def split(
    corpus: Source,
    *,
    out: str | os.PathLike[str] | None = None,
    ratios: Sequence[float] = RATIOS,
    method: Method = "stratified",
    min_mentions: int = 0,
    seed: int = 0,
    overwrite: bool = False,
    folds: int | None = None,
    group_by: str | None = None,
    tag_column: str | int | None = None,
) -> Any:
    """The corpus without its duplicates, as (train, dev, test). Near-duplicates stay in one part.

    Args:
        corpus: anything that `read` takes, or what it returns.
        out: a folder for `train.jsonl`, `dev.jsonl` and `test.jsonl`, or with `folds` for `fold-1/` and so on.
        ratios: of the three parts. That of dev or test may be 0.
        method: `stratified` gives each label's mentions those ratios. The others are for comparison.
        min_mentions: the entities of a label with fewer are dropped.
        seed: another gives another split.
        overwrite: replace an earlier split in `out`.
        folds: give a list of so many splits, which together test on every document once.
        group_by: what else stays in one part: `file`, a field's name, or `none`. By default files, if ten or more.
        tag_column: which of several columns holds the tags: its name, or its number from 1.
    """
    check_seed(seed)
    are_numbers = all(isfinite(ratio) and ratio >= 0 for ratio in ratios)
    if len(ratios) != 3 or not are_numbers or not ratios[0]:
        raise KerasNerError("The ratios must be three numbers, such as 70,10,20 or 80,0,20.")
    if method not in get_args(Method):
        raise KerasNerError(f"The method {method!r} is not one of: {', '.join(get_args(Method))}.")
    earlier_files = _earlier_files(out)
    if earlier_files and not overwrite:
        raise KerasNerError(f"{out} already holds {earlier_files[0].name}. Choose another folder, or give --overwrite.")

    documents = labelled(corpus, outputs=earlier_files, tag_column=tag_column)
    documents = _drop_duplicates(documents)
    documents = _drop_rare_labels(documents, min_mentions)
    if folds is None:
        splits = {"": split_corpus(documents, ratios, method=method, seed=seed, group_by=group_by)}
    else:
        in_folds = split_in_folds(documents, folds, ratios, method=method, seed=seed, group_by=group_by)
        splits = {f"fold-{number}": parts for number, parts in enumerate(in_folds, start=1)}
    for parts in splits.values():
        for name, ratio, part in zip(Split._fields, ratios, parts, strict=True):
            if ratio and not part:
                raise KerasNerError(
                    f"The corpus is too small for these ratios, or its groups too large: they leave {name} empty."
                )
    if out is not None:
        _write(splits, Path(out).expanduser(), earlier_files)
    if folds is None:
        return splits[""]
    return list(splits.values())


def _earlier_files(out: str | os.PathLike[str] | None) -> list[Path]:
    """Those of a split in this folder, with or without folds."""
    if out is None:
        return []
    folder = Path(out).expanduser()
    files: list[Path] = []
    for name in _FILES:
        files += folder.glob(name)
        files += [file for file in folder.glob(f"fold-*/{name}") if file.parent.name.removeprefix("fold-").isdigit()]
    return files


def _drop_duplicates(documents: Sequence[Document]) -> list[Document]:
    distinct = without_duplicates(documents)
    if len(distinct) < len(documents):
        note = f"Note: duplicates dropped: {len(documents) - len(distinct)}"
        disputed = sum(map(labelled_differently, by_wording(documents)))
        if disputed:
            note += f", of which labelled differently: {disputed}. The first with entities stays"
        console.print(f"{note}.")
    return distinct


def _drop_rare_labels(documents: list[Document], min_mentions: int) -> list[Document]:
    counts = label_counts(documents)
    rare = [f"{label} ({count})" for label, count in counts.items() if count < min_mentions]
    if not rare:
        return documents
    if len(rare) == len(counts):
        raise KerasNerError(f"No label has {min_mentions} mentions or more.")
    console.print(f"Note: labels dropped for having under {min_mentions} mentions: {', '.join(rare)}.")
    return without_rare_labels(documents, min_mentions)


def _write(splits: dict[str, Split], folder: Path, earlier_files: Sequence[Path]) -> None:
    """Each split in the subfolder that is its key. No earlier file goes before all the new ones are written."""
    written = []
    try:
        with ExitStack() as drafts:
            for subfolder, parts in splits.items():
                draft = drafts.enter_context(output_folder(folder / subfolder))
                for name, part in zip(_FILES, parts, strict=True):
                    write(part, draft / name)
                    written.append(folder / subfolder / name)
    except OSError as error:
        raise KerasNerError(f"Cannot write in {folder}: {error.strerror or error}.") from error
    # A fold of an earlier split would share its test documents with the new ones.
    for file in set(earlier_files) - set(written):
        file.unlink()
        with suppress(OSError):  # the folder holds other files
            file.parent.rmdir()
    console.print(f"Wrote {listed(list(map(str, written)), most=3)}.")
