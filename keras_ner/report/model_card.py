"""The page that goes with a model exported to transformers."""

from collections.abc import Iterable, Sequence
from typing import Any

from keras_ner.models.inputs import PieceReader
from keras_ner.models.model_folder import Manifest
from keras_ner.models.tagger import WindowTagger
from keras_ner.phrases import counted
from keras_ner.report.output import markdown_text
from keras_ner.settings import TINY_ENCODER


def model_card(tagger: WindowTagger[PieceReader], manifest: Manifest) -> str:
    """The `tagger`'s card. The `manifest` names the encoder without a local path.

    Of the corpus, the card has only labels and counts.
    """
    metadata = ["---", "library_name: transformers", "pipeline_tag: token-classification"]
    encoder, _, _ = manifest.settings["encoder"].partition("@")
    if encoder not in ("folder", TINY_ENCODER):
        metadata.append(f"base_model: {encoder}")
    documents = counted(manifest.documents["training"], "document")
    settings = {**manifest.settings, "seed": manifest.seed, "epoch kept": manifest.epoch}
    setting_rows = [(name, value) for name, value in settings.items() if value not in (None, [])]
    blocks = [
        "\n".join([*metadata, "---"]),
        "# A named entity tagger",
        f"Fine-tuned with keras_ner on {documents}. Each of its labels has a `B-` and an `I-` tag.",
        _table(["Label"], [[label] for label in manifest.labels]),
        "## Use",
        *_usage(tagger),
        "## Scores",
        *_scores(manifest),
        "## Settings",
        _table(("Setting", "Value"), setting_rows),
    ]
    return "\n\n".join(blocks) + "\n"


def _usage(tagger: WindowTagger[PieceReader]) -> list[str]:
    config = tagger.reader.config
    overlap = (config.window - 2) // 4
    imports = ["from transformers import pipeline"]
    call = ["entities = tagger(text)"]
    notes = [
        'Keep `aggregation_strategy="first"`: only the first piece of a word has learned the word\'s tag.',
        f"Keep `stride`: the model reads {config.window} pieces at a time, and without it the pipeline drops the rest.",
        "Use the tokenizer in this folder. It parts words at punctuation, as training did.",
    ]
    if not tagger.reader.tokenizer.marks_later_pieces:
        imports = ["import re", "", *imports]
        call = [r'words = re.findall(r"\w+|\S", text)', "[entities] = tagger(words, is_split_into_words=True)"]
        notes.append(
            'Pass words, as above; the offsets then count in `" ".join(words)`. Given a string, the pipeline '
            "parts this model's words only at spaces: it adds a comma to a name, and misses a name after a bracket."
        )
    if config.legal_tags:
        notes.append(
            "keras_ner rules out an `I-` that continues nothing, and transformers does not, so a few entities differ."
        )
    if config.spurious_labels:
        notes.append("The last four logits, for later pieces, special tokens and padding, are named `O`.")
    if not config.wrap_windows:
        notes.append(
            "Training put special tokens around each document, and the pipeline puts them around each window. "
            "So on a text longer than one window it may do worse."
        )
    program = [
        *imports,
        "",
        f'tagger = pipeline("token-classification", "THIS_FOLDER", aggregation_strategy="first", stride={overlap})',
        'text = "Zulmira Taveira mora em Brejolândia."',
        *call,
    ]
    return [
        "\n".join(["```python", *program, "```"]),
        "\n".join(f"- {note}" for note in notes),
        "`keras-ner predict THIS_FOLDER INPUT` needs none of this care, and joins windows as in validation.",
    ]


def _scores(manifest: Manifest) -> list[str]:
    if not manifest.scores:
        return ["None: no documents with entities were held out for validation."]
    rows = []
    for label, scores in [*manifest.scores["labels"].items(), ("All (micro average)", manifest.scores)]:
        percentages = [f"{100 * scores[measure]:.2f}" for measure in ("precision", "recall", "f1")]
        rows.append([label, *percentages])
    caption = f"In percent, for exact entities in {counted(manifest.documents['validation'], 'validation document')}"
    caption += ", as keras_ner tags them."
    if manifest.settings.get("keep_best"):
        caption += " The epoch was chosen on these documents, so expect lower scores on new ones."
    return [caption, _table(("Label", "Precision", "Recall", "F1"), rows)]


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = []
    for row in (header, ["---"] * len(header), *rows):
        cells = [markdown_text(str(cell)) for cell in row]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
