"""A token classifier in transformers's format: the fine-tuner's network, with weights that were trained elsewhere.

Such a model reads the pieces that transformers gives it for the raw text, and has tags of its own.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from keras_ner.corpus.document import Document
from keras_ner.corpus.tags import OUTSIDE
from keras_ner.encoders.families import choose_backend, read_config
from keras_ner.encoding.pieces import SPURIOUS, load_tokenizer
from keras_ner.encoding.source import EncoderSource
from keras_ner.encoding.windows import Windowing
from keras_ner.errors import KerasNerError
from keras_ner.models.fine_tuner import build_model
from keras_ner.models.inputs import ID, REAL, TagNumbers, Window, Windowed, cut_into_windows, stacked, trimmed
from keras_ner.models.tagger import WindowTagger
from keras_ner.models.words import as_read
from keras_ner.phrases import listed
from keras_ner.settings import FineTuneConfig, checked

# An exported model states these settings under this key of its config.json, which transformers ignores.
EXPORT_KEY = "keras_ner"
EXPORTED_SETTINGS = ("window", "stride", "wrap_windows", "legal_tags", "retokenize", "whole_compounds")

_LONGEST_WINDOW = 512  # ModernBERT reads 8,192 pieces, but is seldom fine-tuned on more than these
_BATCH_SIZE = 8

_UNNAMED = re.compile(r"(LABEL_)?\d+", re.IGNORECASE)
_SPECIAL = re.compile(r"\[.*\]|<.*>")  # such as [CLS] and <unk>
_ONLY_LABEL = "ENTITY"  # of a model whose tags are just B, I and O
_PREFIX_FIRST = re.compile(r"(?P<prefix>[BIMELSU])[-_:](?P<label>.+)", re.IGNORECASE)
_PREFIX_LAST = re.compile(r"(?P<label>.+)[-_:](?P<prefix>[BIMELSU])")
# Tensors that a classifier's files may hold without using them. Any other is a layer that we would leave out.
_UNUSED = re.compile(r"(embeddings|encoder|pooler|cls|lm_head)\.")


def load(source: EncoderSource, name: str) -> WindowTagger["TextReader"]:
    """The token classifier of this `source`. Messages call it by this `name`."""
    # The config comes first, so that a model that will be refused is not downloaded.
    stated = read_config(source.fetch_config())
    _check_head(stated, name)
    tags = StatedTags(tags_from_names(_tag_names(stated, name), name))
    choose_backend(source.fetch_config())

    from keras_ner.encoders.weights import load_weights, read_architecture  # starts Keras
    from keras_ner.layers.backend import COMPILE_WHOLE_STEPS, configure

    configure()
    folder = source.fetch()
    architecture = read_architecture(folder)
    tokenizer = load_tokenizer(folder)
    if not tokenizer.is_fast:
        raise KerasNerError(
            f"{name} has a tokenizer that gives no offsets in the text ({type(tokenizer).__name__}). "
            "Run it with transformers, and score its predictions as a file."
        )
    window = int(min(architecture.longest_window, tokenizer.model_max_length, _LONGEST_WINDOW))
    config = _config(source, window, getattr(stated, EXPORT_KEY, None), name)
    model = build_model(config, architecture, len(tags))
    model.jit_compile = COMPILE_WHOLE_STEPS
    other_tensors = load_weights(model.get_layer("encoder"), folder)
    _load_head(model.get_layer("head"), other_tensors, name)
    return WindowTagger(config, TextReader(config, tokenizer, tags), model, _BATCH_SIZE)


def _config(source: EncoderSource, window: int, exported: Any, name: str) -> FineTuneConfig:
    """The settings that matter when predicting. The others keep their defaults, which say nothing of the training."""
    settings = {"window": window, "stride": (window - 2) * 3 // 4, "wrap_windows": True, "retokenize": True}
    if isinstance(exported, dict):
        settings |= {key: exported[key] for key in EXPORTED_SETTINGS if key in exported}
    config = checked("bert", {**settings, "encoder": str(source), "spurious_labels": False}, f"{name}: ")
    return cast(FineTuneConfig, config)


def _check_head(stated: Any, name: str) -> None:
    """A classifier of whole texts has tensors of the same names, so only the config tells the two apart."""
    kinds = [str(kind) for kind in stated.architectures or ()]
    if kinds and not any(kind.endswith("ForTokenClassification") for kind in kinds):
        raise _without_head(name, f"its config.json makes it a {kinds[0]}")


def _load_head(head: Any, tensors: dict[str, np.ndarray], name: str) -> None:
    kernel = tensors.pop("classifier.weight", None)
    bias = tensors.pop("classifier.bias", None)
    if kernel is None or bias is None:
        raise _without_head(name, "its weights lack classifier.weight or classifier.bias")
    unknown = [tensor for tensor in tensors if not _UNUSED.match(tensor)]
    if unknown:
        raise KerasNerError(
            f"{name} has layers of its own, such as {unknown[0]}, and would tag wrongly without them. "
            "Run it with its authors' code, and score its predictions as a file."
        )
    if kernel.T.shape != tuple(head.kernel.shape) or bias.shape != tuple(head.bias.shape):
        raise KerasNerError(f"{name}: the shape of its classifier does not fit the {head.units} tags in config.json.")
    head.set_weights([kernel.T.astype(np.float32), bias.astype(np.float32)])


def _without_head(name: str, cause: str) -> KerasNerError:
    return KerasNerError(
        f"{name} has no token-classification head: {cause}. "
        f"To train one on it: keras-ner train CORPUS --encoder {name} --out DIR"
    )


def _tag_names(stated: Any, name: str) -> list[str]:
    numbers = range(len(stated.id2label))
    if set(stated.id2label) != set(numbers):
        raise KerasNerError(f"{name}: id2label in config.json does not number its tags from 0 without gaps.")
    return [str(stated.id2label[number]) for number in numbers]


def tags_from_names(names: Sequence[str], model: str) -> list[str]:
    """The tags that a `model`'s own `names` for them mean, in the spelling of `corpus.tags`.

    The names may be in IO, BIO, BIOES, BILOU or BMES. A bare `PER` is `I-PER`, and `X` or `[CLS]` counts as O.
    """
    unnamed = [name for name in names if _UNNAMED.fullmatch(name) and name != "0"]
    if unnamed:
        raise KerasNerError(
            f"{model} does not say what its tags mean: its config.json calls them {listed(unnamed, most=3)}. "
            "If it is a token classifier, write their names, such as O and B-PER, in id2label in a copy of its folder."
        )
    if not {"O", "o", "0"} & set(names):
        raise KerasNerError(f"{model} has no tag O, so it does not find entities. Its tags: {listed(names, most=8)}.")

    prefixed = _prefixed_tags(names)
    if not prefixed and {"B", "I"} <= set(names):
        prefixed = {name: f"{name.replace('M', 'I')}-{_ONLY_LABEL}" for name in names if name in set("BIMELSU")}
    tags = []
    for name in names:
        if name in ("O", "o", "0") or name.upper() in SPURIOUS or _SPECIAL.fullmatch(name):
            tags.append(OUTSIDE)
        else:
            tags.append(prefixed.get(name, f"I-{name}"))
    return tags


def _prefixed_tags(names: Sequence[str]) -> dict[str, str]:
    """Those with a prefix, by name. Where none has B or I, the E of `E-MAIL` is no prefix."""
    for pattern in (_PREFIX_FIRST, _PREFIX_LAST):
        tags = {}
        for match in filter(None, map(pattern.fullmatch, names)):
            prefix = match["prefix"].upper().replace("M", "I")
            tags[match.string] = f"{prefix}-{match['label']}"
        if any(tag[0] in "BI" for tag in tags.values()):
            return tags
    return {}


class StatedTags(TagNumbers):
    """The `tags` of a model that numbers them in its own order."""

    def __init__(self, tags: Sequence[str]) -> None:
        super().__init__((tag[2:] for tag in tags if tag != OUTSIDE), spurious=False)
        self.values = list(tags)


@dataclass
class _Word:
    row: int  # of its first piece
    start: int
    end: int


class TextReader:
    """Makes the windows of `config` from a transformers `tokenizer`'s pieces of the raw text, for these `tags`."""

    def __init__(self, config: FineTuneConfig, tokenizer: Any, tags: TagNumbers) -> None:
        self.config = config
        self.tokenizer = tokenizer
        self.tags = tags
        self.windowing = Windowing(size=config.window, stride=config.stride, wrapped=config.wrap_windows)
        self.vocabularies: Mapping[str, Sequence[str]] = {}

    def read(self, documents: Sequence[Document], *, cached: bool = False) -> list[Windowed]:
        """The windows of the `documents`. This model has nothing to keep, `cached` or not."""
        return [self._read(document) for document in documents]

    def inputs(self, windows: Sequence[Window]) -> list[np.ndarray]:
        """What the network takes for a batch of `windows`: piece numbers and a mask."""
        table = trimmed(stacked(windows))
        return [table[..., ID], table[..., REAL] > 0]

    def _read(self, document: Document) -> Windowed:
        text = document.text.encode(errors="replace").decode()  # half of a surrogate pair becomes one other character
        encoded = self.tokenizer(text, add_special_tokens=False, split_special_tokens=True, verbose=False)
        pieces = encoded.encodings[0]
        ids = [self.tokenizer.cls_token_id, *pieces.ids, self.tokenizer.sep_token_id]
        rows = np.column_stack([ids, np.ones(len(ids))])
        table = np.vstack([rows, (self.tokenizer.pad_token_id, 0)]).astype(np.int32)

        words = _words(as_read(document, self.config), pieces)
        with_words = replace(document, tokens=tuple((word.start, word.end) for word in words), pos=None)
        word_rows = [word.row for word in words]
        return Windowed(document, with_words, table, word_rows, cut_into_windows(table, self.windowing))


def _words(document: Document, pieces: Any) -> list[_Word]:
    """The words among the `pieces` of the `document`'s text. Each takes the tag of its first piece.

    SentencePiece parts words only at spaces, which would glue a comma to a name. So a word also starts where a
    piece and one of our tokens start together.
    """
    token_starts = {start for start, _ in document.tokens}
    words: list[_Word] = []
    previous_number = None
    described = zip(pieces.tokens, pieces.word_ids, pieces.offsets, strict=True)
    for row, (piece, number, (start, end)) in enumerate(described, start=1):
        start = end - len(document.text[start:end].lstrip())  # a piece may hold the space before its word
        is_first = number != previous_number
        previous_number = number
        if not is_first and words[-1].start == words[-1].end:  # the word so far is only that space
            words[-1] = _Word(words[-1].row, start, end)
            continue
        is_first = is_first or (start in token_starts and not piece.startswith("##"))
        if not words or (is_first and start >= words[-1].end):  # one character can make several pieces
            words.append(_Word(row, start, end))
        elif start < end:
            words[-1].end = end
    return [word for word in words if word.start < word.end]
