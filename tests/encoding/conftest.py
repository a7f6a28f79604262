import json

import pytest

VOCABULARY = "[PAD] [UNK] [CLS] [SEP] [MASK] Jim Hen ##son era um ti ##tere ##iro avó avô avo [ ] SEP"


@pytest.fixture(scope="session")
def thesis_tokenizer(tmp_path_factory):
    """Knows the pieces of the sentence in Tables 5.7 to 5.9."""
    from keras_ner.encoding.pieces import PieceTokenizer

    folder = tmp_path_factory.mktemp("tokenizer")
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY.split()), encoding="utf-8")
    (folder / "config.json").write_text(json.dumps({"model_type": "bert"}))
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False}))
    return PieceTokenizer(folder)
