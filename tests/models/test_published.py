"""Token classifiers in transformers's format. `on_pytorch.py` has the families that need PyTorch."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

import keras_ner
from keras_ner.api.tagger import names_a_model
from keras_ner.corpus.document import Document
from keras_ner.corpus.tokens import tokenize
from keras_ner.encoders.tiny import tiny_encoder_folder
from keras_ner.encoding.pieces import load_tokenizer
from keras_ner.encoding.source import resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.models.published import StatedTags, TextReader, tags_from_names
from keras_ner.settings import SHORT_RECIPE, XLM_R

DSLIM = "dslim/bert-base-NER"


def write_classifier(folder, config=(), tensors=()):
    """A BERT whose blocks add nothing, and whose head finds the piece Z, wherever it stands."""
    shutil.copytree(tiny_encoder_folder(), folder)
    weights = load_file(folder / "model.safetensors")
    for name in weights:
        if "LayerNorm" not in name and "word_embeddings" not in name:
            weights[name] = np.zeros_like(weights[name])
    vocabulary = (folder / "vocab.txt").read_text("utf-8").split("\n")
    vector = weights["embeddings.word_embeddings.weight"][vocabulary.index("Z")]
    weights = {f"bert.{name}": values for name, values in weights.items()}
    weights["classifier.weight"] = np.stack([(vector - vector.mean()) / vector.std(), 0 * vector])
    weights["classifier.bias"] = np.float32([0, 15])  # Z scores 16, the width, and any other piece less
    weights |= dict(tensors)
    save_file({name: values for name, values in weights.items() if values is not None}, folder / "model.safetensors")
    stated = json.loads((folder / "config.json").read_text())
    stated |= {"architectures": ["BertForTokenClassification"], "id2label": {0: "B-PER", 1: "O"}, **dict(config)}
    (folder / "config.json").write_text(json.dumps({key: value for key, value in stated.items() if value}))
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False, "model_max_length": 16}))
    return folder


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    return keras_ner.load(write_classifier(tmp_path_factory.mktemp("published") / "model"))


def test_a_long_text_is_windowed_and_no_word_is_lost_at_any_edge(classifier):
    texts = ["a " * before + "Zulmira, a." for before in (*range(40), 1500)]
    found = [[(entity.start, entity.text) for entity in each.entities] for each in classifier.predict(texts)]
    assert classifier.settings.window == 16
    assert found == [[(len(text) - 11, "Zulmira")] for text in texts]


def test_a_word_takes_the_tag_of_its_first_piece_and_an_empty_text_keeps_its_place(classifier):
    empty, tagged = classifier.predict(["", "aZ (Zé) [SEP] Za"])
    assert empty.entities == ()
    assert [(entity.text, entity.label) for entity in tagged.entities] == [("Zé", "PER"), ("Za", "PER")]


def test_a_published_model_has_its_labels_and_is_not_saved_again(classifier, tmp_path):
    assert classifier.labels == ["PER"]
    with pytest.raises(KerasNerError, match="not trained here"):
        classifier.save(tmp_path / "again")


@pytest.mark.parametrize(
    ("names", "tags"),
    [
        ("O PER LOC E-MAIL", "O I-PER I-LOC I-E-MAIL"),
        ("I-PER O", "I-PER O"),
        ("O B-E-MAIL I-E-MAIL", "O B-E-MAIL I-E-MAIL"),
        ("O B-PER I-PER L-PER U-PER", "O B-PER I-PER L-PER U-PER"),
        ("O B-PER M-PER E-PER S-PER", "O B-PER I-PER E-PER S-PER"),
        ("0 b_per i_per", "O B-per I-per"),
        ("O PER-B PER-I", "O B-PER I-PER"),
        ("O B:PER I:PER", "O B-PER I-PER"),
        ("O B I", "O B-ENTITY I-ENTITY"),
        ("<unk> <START> O B-PER", "O O O B-PER"),
        ("[PAD] O B-PER X [CLS] [SEP]", "O O B-PER O O O"),
    ],
)
def test_the_names_of_tags_are_read_in_each_scheme(names, tags):
    assert tags_from_names(names.split(), "model") == tags.split()


@pytest.mark.parametrize(
    ("config", "tensors", "cause"),
    [
        ({"id2label": {0: "LABEL_0", 1: "LABEL_1"}}, {}, "calls them LABEL_0, LABEL_1"),
        ({"id2label": None}, {}, "calls them LABEL_0, LABEL_1"),
        ({"id2label": {0: "NOUN", 1: "VERB"}}, {}, "no tag O"),
        ({"id2label": {0: "O", 2: "B-PER"}}, {}, "without gaps"),
        ({"id2label": {0: "O", 1: "B-PER", 2: "I-PER"}}, {}, "does not fit the 3 tags"),
        ({"architectures": ["BertForSequenceClassification"]}, {}, "no token-classification head"),
        ({"architectures": None}, {"classifier.weight": None}, "no token-classification head"),
        ({}, {"crf.transitions": np.zeros((2, 2))}, "layers of its own, such as crf.transitions"),
        ({"auto_map": {"AutoModelForTokenClassification": "code.Model"}}, {}, "auto_map"),
    ],
)
def test_a_model_that_would_tag_wrongly_is_refused_with_the_cause(tmp_path, config, tensors, cause):
    with pytest.raises(KerasNerError, match=cause):
        keras_ner.load(write_classifier(tmp_path / "model", config, tensors))


@pytest.mark.parametrize("name", [DSLIM, f"{DSLIM}@main", "someone/ner-v2.1", "saved", "published"])
def test_these_name_a_model(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in (Path("saved/model.json"), Path("published/model.safetensors")):
        file.parent.mkdir()
        file.touch()
    assert names_a_model(name)


@pytest.mark.parametrize(
    "name", ["modle", "corpus", "corpus/modle", "a/test.jsonl", "a/test.iob2", "./a/b", "~/a", "a/b/c", Path("a/b")]
)
def test_a_corpus_or_a_mistyped_path_is_never_sent_to_the_hub(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus").mkdir()
    Path("corpus/config.json").touch()
    for function in ("hf_hub_download", "snapshot_download", "try_to_load_from_cache"):
        monkeypatch.setattr(huggingface_hub, function, lambda *_, **__: pytest.fail("the hub was asked"))
    assert not names_a_model(name)
    with pytest.raises(KerasNerError, match="is not a saved model"):
        keras_ner.load(name)


def words_read(tokenizer, text):
    reader = TextReader(SHORT_RECIPE, tokenizer, StatedTags(["O"]))
    (windowed,) = reader.read([Document("1", text, tokenize(text))])
    pieces = tokenizer.convert_ids_to_tokens(windowed.table[windowed.word_rows, 0].tolist())
    return SimpleNamespace(spans=windowed.as_read.tokens, words=windowed.as_read.words, first_pieces=pieces)


@pytest.mark.slow
@pytest.mark.parametrize("encoder", [XLM_R, "FacebookAI/roberta-base", DSLIM])
def test_punctuation_is_not_glued_to_a_word_and_words_never_overlap(fetch, encoder):
    tokenizer = load_tokenizer(fetch(resolve_encoder(encoder, online=True)))
    read = words_read(tokenizer, "  Em (Lisboa),\n\n Ávila 😀 viu-o.")
    assert {"Em", "(", "Lisboa", "Ávila", "😀", "viu", "o"} <= set(read.words)
    assert read.first_pieces[2].startswith("L")

    @given(st.text(st.sampled_from("aZé1 \n\t\u00a0.,(_…😀\u0301\u00ad中\ud800"), max_size=12))
    def check(text):
        spans = words_read(tokenizer, text).spans
        borders = [border for span in spans for border in span]
        assert borders == sorted(borders)
        assert all(text[start:end].strip() for start, end in spans)

    check()


@pytest.mark.slow
def test_dslims_model_gives_the_entities_and_scores_that_it_gives_in_transformers(fetch):
    from transformers import pipeline

    folder = fetch(resolve_encoder(DSLIM, online=True))
    texts = [
        "My name is Wolfgang and I live in Berlin.",
        "Zulmira O'Neill (ex-Siemens AG) flew from São Paulo to New York City,\nfor the U.N. General Assembly.",
        "The Anglo-Portuguese treaty of 1373 was signed at St Paul's Cathedral, not in Lisbon/Porto.",
        "nothing here",
        *(document.text for document in keras_ner.read("sample")[:12]),
    ]
    theirs = pipeline("token-classification", str(folder), aggregation_strategy="first")(texts)
    documents = keras_ner.load(DSLIM).predict(texts)
    expected = [[(each["start"], each["end"], each["entity_group"]) for each in entities] for entities in theirs]
    assert [list(map(tuple, document.entities)) for document in documents] == expected
    assert sum(map(len, expected)) > 20
    assert documents[0].entities[0].score == pytest.approx(theirs[0][0]["score"], abs=1e-4)
