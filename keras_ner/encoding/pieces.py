"""Words to the encoder's pieces, and word-level values aligned with them (Silva, sections 5.3.1 and 5.3.2)."""

import json
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers
from tokenizers.models import WordPiece
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import ByteLevel
from tokenizers.processors import TemplateProcessing

from keras_ner.encoders.files import read_json
from keras_ner.errors import KerasNerError

# The spurious labels: of a word's later pieces, and of the three special tokens.
X, CLS, SEP, PAD = SPURIOUS = ("X", "CLS", "SEP", "PAD")

_CLOSING_MARKS = ",.;:!?%)]}»”…"  # no space comes before these in running text
_WORD = r"[\p{L}\p{N}_][\p{L}\p{N}_\x{300}-\x{36f}]*|[^\s▁]"  # `corpus.tokens`'s rule, as tokenizers spells it


@dataclass(frozen=True)
class Pieces:
    """A document as `[CLS] pieces [SEP]`."""

    ids: tuple[int, ...]
    first: tuple[int, ...]  # the position of each word's first piece

    def align(self, values: Sequence[str]) -> list[str]:
        """Put each word's value on its first piece, and spurious labels on the rest (Tables 5.7, 5.8)."""
        aligned = [CLS, *[X] * (len(self.ids) - 2), SEP]
        for position, value in zip(self.first, values, strict=True):
            aligned[position] = value
        return aligned


def load_tokenizer(folder: Path) -> Any:
    """The tokenizer in `folder`, just as transformers has it. No code that the folder names is run."""
    from transformers import AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
    except Exception as error:  # for a damaged file, the tokenizers library raises a bare Exception
        raise KerasNerError(f"Cannot load the tokenizer in {folder}: {error}") from error
    for token in ("cls_token", "sep_token", "pad_token"):
        if getattr(tokenizer, token) is None:
            raise KerasNerError(f"The tokenizer in {folder} has no {token}, which every window needs.")
    return tokenizer


class _PreparedTokenizer:
    """What `PieceTokenizer.save` wrote in `folder`, with the few members of transformers's tokenizer that we use."""

    def __init__(self, folder: Path) -> None:
        try:
            self.backend_tokenizer: Any = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:
            raise KerasNerError(f"Cannot load the tokenizer in {folder}: {error}") from error
        self.backend_tokenizer.encode_special_tokens = True
        self.special_tokens_map = read_json(folder / "special_tokens_map.json")

    def __call__(self, texts: list[str], **options: bool) -> dict[str, list[list[int]]]:
        encodings = self.backend_tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return {"input_ids": [encoding.ids for encoding in encodings]}

    def convert_tokens_to_ids(self, piece: str) -> int:
        return self.backend_tokenizer.token_to_id(piece)

    def convert_ids_to_tokens(self, ids: list[int]) -> list[str]:
        return [self.backend_tokenizer.id_to_token(number) for number in ids]


class PieceTokenizer:
    """The tokenizer in an encoder's folder.

    Args:
        folder: In Hugging Face's layout.
        format_1: Whether the folder belongs to a saved model of format 1. That was trained on the pieces that
            transformers gives: in lower case unless `do_lower_case` is false, whatever `tokenizer.json` states.
        prepared: Whether the folder is instead one that `save` wrote. Loading that takes no transformers.
    """

    def __init__(self, folder: Path, *, format_1: bool = False, prepared: bool = False) -> None:
        load: Callable[[Path], Any] = _PreparedTokenizer if prepared else load_tokenizer
        self._tokenizer = load(folder)
        self.special_tokens = {name: str(token) for name, token in self._tokenizer.special_tokens_map.items()}
        self.pad_id = self._special_id("pad_token")

        backend = getattr(self._tokenizer, "backend_tokenizer", None)
        self.can_be_prepared = backend is not None  # a few tokenizers exist only as Python code in transformers
        self._is_byte_level = False
        if backend is not None and not format_1:
            if isinstance(backend.normalizer, BertNormalizer) and not prepared:
                _set_case_and_accents(backend.normalizer, folder)
            if isinstance(backend.pre_tokenizer, ByteLevel):
                self._is_byte_level = True
                backend.pre_tokenizer.add_prefix_space = False  # `_as_written` decides that
        space = "Ġ" if self._is_byte_level else "▁"
        self._space_id = backend.token_to_id(space) if backend else self._tokenizer.get_vocab().get(space)

    def save(self, folder: Path) -> None:
        """Make a `folder` that loads with `prepared=True`, and gives the same pieces."""
        folder.mkdir(parents=True)
        (folder / "tokenizer.json").write_text(self._copy_of_backend().to_str(), "utf-8")
        (folder / "special_tokens_map.json").write_text(json.dumps(self.special_tokens, indent=1), "utf-8")

    def split(self, words: Sequence[str]) -> Pieces:
        """The pieces of a document's `words`. Every word gets one at least."""
        pieces_of = self._pieces_by_word(words)
        ids = [self._special_id("cls_token")]
        first = []
        for word in words:
            first.append(len(ids))
            ids.extend(pieces_of[word])
        ids.append(self._special_id("sep_token"))
        return Pieces(tuple(ids), tuple(first))

    def spell(self, ids: Sequence[int]) -> list[str]:
        """The text of the pieces with these `ids`."""
        return self._tokenizer.convert_ids_to_tokens(list(ids))

    @property
    def marks_later_pieces(self) -> bool:
        """Whether `##` marks a word's later pieces. Otherwise a space marks its first."""
        return isinstance(self._tokenizer.backend_tokenizer.model, WordPiece)

    def for_raw_text(self) -> Tokenizer:
        """A tokenizer that gives a text the pieces that `split` gives its words, for use outside this package."""
        tokenizer = self._copy_of_backend()
        cleaning = [normalizers.NFC(), normalizers.Replace(Regex(r"\s+"), " ")]
        if tokenizer.normalizer is not None:
            cleaning.append(tokenizer.normalizer)
        tokenizer.normalizer = normalizers.Sequence(cleaning)

        steps: list[Any] = [pre_tokenizers.Split(Regex(_WORD), "removed", invert=True)]
        if not self.marks_later_pieces:
            # Every word gets a space before it, and then the marks that `split` gives none lose theirs.
            space = " " if self._is_byte_level else "▁"
            spaced = "".join(rf"\x{{{ord(mark):x}}}" for mark in self._marks_with_a_space())
            steps.append(pre_tokenizers.Metaspace(space, prepend_scheme="always", split=False))
            steps.append(pre_tokenizers.Split(Regex(rf"\A{space}(?=[^\p{{L}}\p{{N}}{spaced}])"), "removed"))
        if self.marks_later_pieces or self._is_byte_level:
            steps.append(tokenizer.pre_tokenizer)
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)

        ends = [("first", self._special_id("cls_token")), ("last", self._special_id("sep_token"))]
        special_tokens = [{"id": name, "ids": [number], "tokens": self.spell([number])} for name, number in ends]
        tokenizer.post_processor = TemplateProcessing("first $A last", special_tokens=special_tokens)
        return tokenizer

    def _special_id(self, name: str) -> int:
        return self._tokenizer.convert_tokens_to_ids(self.special_tokens[name])

    def _copy_of_backend(self) -> Tokenizer:
        tokenizer = Tokenizer.from_str(self._tokenizer.backend_tokenizer.to_str())
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return tokenizer

    def _marks_with_a_space(self) -> list[str]:
        """The punctuation marks and symbols whose first piece holds a space."""
        marks = [mark for mark in map(chr, range(0x20000)) if unicodedata.category(mark)[0] in "PS"]
        pieces_of = self._pieces_by_word(marks)
        first_pieces = self.spell([pieces_of[mark][0] for mark in marks])
        return [mark for mark, piece in zip(marks, first_pieces, strict=True) if piece.startswith(("Ġ", "▁"))]

    def _pieces_by_word(self, words: Sequence[str]) -> dict[str, list[int]]:
        if not words:
            return {}
        distinct = list(dict.fromkeys(words))
        # Half of a surrogate pair, which no tokenizer takes, becomes a question mark.
        texts = [self._as_written(word).encode(errors="replace").decode() for word in distinct]
        # A word that reads "[SEP]" is text like any other.
        encoded = self._tokenizer(texts, add_special_tokens=False, split_special_tokens=True, verbose=False)
        pieces_of = {}
        for word, pieces in zip(distinct, encoded["input_ids"], strict=True):
            # The space before a word can become a piece, but a comma follows no space.
            if pieces[:1] == [self._space_id] and not word[:1].isalnum():
                pieces = pieces[1:]
            pieces_of[word] = pieces or [self._special_id("unk_token")]  # a soft hyphen, say, has no pieces
        return pieces_of

    def _as_written(self, word: str) -> str:
        """RoBERTa's byte-level pieces hold the space before a word. Without it, they would continue another word."""
        if self._is_byte_level and word.strip(_CLOSING_MARKS):
            return f" {word}"
        return word


def _set_case_and_accents(normalizer: BertNormalizer, folder: Path) -> None:
    """What `tokenizer_config.json` does not state comes from `tokenizer.json`.

    Left alone, transformers would assume an uncased model, and drop capitals and accents.
    """
    stated: dict[str, Any] = {}
    if (folder / "tokenizer_config.json").exists():
        stated = read_json(folder / "tokenizer_config.json")

    if not (folder / "tokenizer.json").exists():
        if stated.get("do_lower_case") is None:
            raise KerasNerError(
                f"{folder} does not say whether its model is cased. Its tokenizer_config.json "
                'must hold {"do_lower_case": false}, or true for an uncased model.'
            )
        return

    sample = "Á"
    stored_normalizer = Tokenizer.from_file(str(folder / "tokenizer.json")).normalizer
    if stored_normalizer is not None:
        sample = stored_normalizer.normalize_str(sample)
    if stated.get("do_lower_case") is None:
        normalizer.lowercase = sample.islower()
    # Where the two files disagree on the case, the config has replaced the stored rules.
    if stated.get("strip_accents") is None and normalizer.lowercase == sample.islower():
        normalizer.strip_accents = sample.isascii()
