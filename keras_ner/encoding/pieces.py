"""Words to WordPieces, and word-level values aligned with them (Silva, sections 5.3.1 and 5.3.2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from keras_ner.errors import KerasNerError

# The spurious labels: of a word's later pieces, and of the three special tokens.
X, CLS, SEP, PAD = SPURIOUS = ("X", "CLS", "SEP", "PAD")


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


class PieceTokenizer:
    """The tokenizer in an encoder's folder."""

    def __init__(self, folder: Path) -> None:
        from transformers import AutoTokenizer

        if not any((folder / name).exists() for name in ("tokenizer_config.json", "tokenizer.json")):
            # transformers would assume an uncased model, and drop capitals and accents.
            raise KerasNerError(
                f"{folder} does not say whether its model is cased. Add a tokenizer_config.json "
                'that holds {"do_lower_case": false}, or true for an uncased model.'
            )
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise KerasNerError(f"Cannot load the tokenizer in {folder}: {error}") from error
        self.pad_id: int = self._tokenizer.pad_token_id
        self._space = self._tokenizer.get_vocab().get("▁")

    def split(self, words: Sequence[str]) -> Pieces:
        tokenizer = self._tokenizer
        # A word that reads "[SEP]" is text like any other.
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        distinct = list(dict.fromkeys(words))
        pieces_of = dict(zip(distinct, tokenizer(distinct, **options)["input_ids"] if words else [], strict=True))
        ids, first = [tokenizer.cls_token_id], []
        for word in words:
            pieces = pieces_of[word]
            # SentencePiece makes a piece of the space before a word, but a comma follows no space.
            if pieces[:1] == [self._space] and not word[:1].isalnum():
                pieces = pieces[1:]
            first.append(len(ids))
            ids.extend(pieces or [tokenizer.unk_token_id])  # a soft hyphen, say, has no pieces
        return Pieces((*ids, tokenizer.sep_token_id), tuple(first))

    def spell(self, ids: Sequence[int]) -> list[str]:
        return self._tokenizer.convert_ids_to_tokens(list(ids))
