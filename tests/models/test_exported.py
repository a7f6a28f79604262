"""`keras_ner.export`. `on_pytorch.py` has the families that need PyTorch."""

import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import keras_ner
from keras_ner.corpus.document import Document
from keras_ner.corpus.tokens import tokenize
from keras_ner.encoders.files import SMALL_FILES
from keras_ner.encoders.tiny import tiny_encoder_folder
from keras_ner.encoding.pieces import PieceTokenizer
from keras_ner.encoding.source import resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.models.exported import check_config
from keras_ner.models.inputs import windows_of
from keras_ner.settings import BERT_ML, SHORT_RECIPE, XLM_R, BiLSTMConfig, CNNConfig, WordBiLSTMConfig

LABEL = "<b>|[x](y)"
TEXT = "A tia Zulmira (Faro), d'Ávila, pagou R$ 1,50 em 10/05."
QUICK = {"window": 64, "learning_rate": 2e-3, "head_rate": 0.05, "mixed_precision": False}


@pytest.fixture(scope="module")
def corpus(documents):
    relabelled = []
    for document in documents:
        person, place = document.entities
        relabelled.append(replace(document, entities=(person, replace(place, label=LABEL))))
    return relabelled


@pytest.fixture(scope="module")
def exported(corpus, tmp_path_factory, shallow_encoder):
    """A tagger whose encoder was a local folder, and its export."""
    folder = tmp_path_factory.mktemp("segredo")
    encoder = shutil.copytree(shallow_encoder, folder / "encoder")
    stated = json.loads((encoder / "config.json").read_text())
    (encoder / "config.json").write_text(json.dumps(stated | {"_name_or_path": str(folder), "dtype": "bfloat16"}))
    tagger = keras_ner.train(corpus, dev=corpus[:2], encoder=encoder, epochs=8, **QUICK)
    keras_ner.export(tagger, out=folder / "export")
    return tagger, folder / "export"


def test_load_takes_the_export_and_tags_as_the_model_did(exported):
    tagger, folder = exported
    texts = [TEXT, "a tia Rita mora na Rua Nova.\n\n" * 30, ""]
    before, after = tagger.predict(texts), keras_ner.load(folder).predict(texts)
    assert after == before
    assert before[1].entities
    assert [each.confidence for each in after] == pytest.approx([each.confidence for each in before], abs=2e-4)


def test_the_card_has_labels_as_text_with_settings_and_scores(exported):
    tagger, folder = exported
    card = (folder / "README.md").read_text("utf-8")
    assert LABEL not in card
    assert f"| {LABEL} |" in card.replace("\\", "")
    assert "| epochs | 8 |" in card
    assert re.search(rf"micro average.* {100 * tagger.scores['f1']:.2f} \|", card)


def test_no_file_holds_corpus_text_or_a_local_path(exported):
    written = b"".join(file.read_bytes() for file in exported[1].iterdir())
    assert [word for word in (b"segredo", b"Otelo", b"Braga") if word in written] == []


def test_only_an_earlier_export_is_replaced_and_only_when_asked(exported, tmp_path):
    tagger, folder = exported
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(KerasNerError, match="left alone"):
        keras_ner.export(tagger, out=tmp_path, overwrite=True)
    with pytest.raises(KerasNerError, match="already holds an export"):
        keras_ner.export(tagger, out=folder)
    (folder / "notes.txt").write_text("mine")
    keras_ner.export(tagger, out=folder, overwrite=True)
    assert (folder / "notes.txt").read_text() == "mine"


def test_an_export_is_not_exported_again(exported, tmp_path):
    with pytest.raises(KerasNerError, match="no folder that train saved"):
        keras_ner.export(exported[1], out=tmp_path)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (replace(SHORT_RECIPE, crf=True), "has no CRF"),
        (replace(SHORT_RECIPE, features=("pos",)), r"features \(pos\)"),
        (BiLSTMConfig(), "bilstm cannot be exported"),
        (WordBiLSTMConfig(), "word-bilstm cannot be exported"),
        (CNNConfig(), "cnn cannot be exported"),
    ],
)
def test_what_the_format_cannot_carry_is_refused(config, cause):
    with pytest.raises(KerasNerError, match=cause):
        check_config(config)


@pytest.mark.parametrize(
    "encoder",
    [
        "tiny-random",
        *(pytest.param(name, marks=pytest.mark.slow) for name in (BERT_ML, XLM_R, "FacebookAI/roberta-base")),
    ],
)
def test_the_exported_tokenizer_gives_a_raw_text_the_pieces_that_training_gave_its_words(fetch, encoder):
    tokenizer = PieceTokenizer(fetch(resolve_encoder(encoder, online=True)))
    for_raw_text = tokenizer.for_raw_text()

    @given(
        st.lists(st.sampled_from([*" \n.,;()[]«»“”\"'-—/$€§°%😀", "Ana", "são", "Á", "10", "c\u0327a"])).map("".join)
    )
    def check(text):
        assert tuple(for_raw_text.encode(text).ids) == tokenizer.split(Document("1", text, tokenize(text)).words).ids

    check()


def test_a_model_of_format_1_that_read_in_lower_case_is_exported_so(tmp_path):
    folder = shutil.copytree(tiny_encoder_folder(), tmp_path / "encoder")
    PieceTokenizer(folder)._tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").unlink()
    assert PieceTokenizer(folder, format_1=True).for_raw_text().encode("A").tokens[1] == "a"
    assert PieceTokenizer(folder).for_raw_text().encode("A").tokens[1] == "A"


def random_encoder(family, tokenizer_folder, folder):
    """A tiny one with a real tokenizer."""
    import torch
    from transformers import AutoConfig, AutoModel

    torch.manual_seed(0)
    for name in SMALL_FILES:
        if (tokenizer_folder / name).exists():
            shutil.copyfile(tokenizer_folder / name, folder / name)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    if family == "distilbert":
        sizes = {"dim": 16, "n_layers": 1, "n_heads": 2, "hidden_dim": 16}
    vocabulary_size = json.loads((tokenizer_folder / "config.json").read_text())["vocab_size"]
    config = AutoConfig.for_model(family, vocab_size=vocabulary_size, initializer_range=0.2, **sizes)
    AutoModel.from_config(config).save_pretrained(folder)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "tokenizer", "settings"),
    [
        ("bert", "tiny-random", {"preset": "silva", "accumulation": 1, "batch_size": 2, "warm_up": 0}),
        ("distilbert", "tiny-random", {}),
        ("xlm-roberta", XLM_R, {}),
        ("roberta", "FacebookAI/roberta-base", {}),
    ],
)
def test_transformers_gives_the_same_logits_and_the_cards_program_the_same_entities(
    fetch, corpus, tmp_path, family, tokenizer, settings
):
    import torch

    encoder = random_encoder(family, fetch(resolve_encoder(tokenizer, online=True)), tmp_path)
    tagger = keras_ner.train(corpus, encoder=encoder, epochs=10, legal_tags=False, **QUICK, **settings)
    keras_ner.export(tagger, out=tmp_path / "export")
    program = re.search(r"```python(.*?)```", (tmp_path / "export/README.md").read_text("utf-8"), re.S)[1]
    program = re.sub("text = .*", "", program.replace("THIS_FOLDER", (tmp_path / "export").as_posix()))
    names = {"text": "a tia Zulmira, mora na (Rua Faro)."}
    exec(program, names)
    pipeline = names["tagger"]

    here = tagger._trained.logits(windows_of(tagger._trained.reader.read([Document("1", TEXT, tokenize(TEXT))])))
    with torch.no_grad():
        there = pipeline.model(**pipeline.tokenizer(TEXT, return_tensors="pt")).logits.numpy()
    np.testing.assert_allclose(there, here[:, : there.shape[1]], atol=1e-4, rtol=0)

    text = " ".join(names["words"]) if "words" in names else names["text"]
    entities = [(each["start"], each["end"], each["entity_group"]) for each in names["entities"]]
    assert entities == list(map(tuple, tagger.predict(text)[0].entities)) != []
    assert keras_ner.load(tmp_path / "export").predict(TEXT) == tagger.predict(TEXT)

    names["text"] = "a tia Ana mora na Rua Faro. " * 20
    exec(program, names)
    assert names["entities"][-1]["end"] > 19 * 28
