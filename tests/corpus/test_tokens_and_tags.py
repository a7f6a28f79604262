from hypothesis import given
from hypothesis import strategies as st

from keras_ner.corpus.document import Document
from keras_ner.corpus.split import hold_out
from keras_ner.corpus.tags import chunks, tags_of, with_tags
from keras_ner.corpus.tokens import tokenize


def words(text):
    return Document("1", text, tokenize(text)).words


def test_tokens_are_those_of_table_5_2():
    expected = ["O", "Uacari", "-", "Branco", "(", "nome", "científico", ":", "Cacajau", "calvus", ")"]
    assert words("O Uacari-Branco (nome científico: Cacajau calvus)") == expected


def test_decomposed_accents_give_the_composed_word_at_the_given_offsets():
    text = "Conceic\u0327a\u0303o chegou."
    assert words(text) == ["Conceição", "chegou", "."]
    assert tokenize(text)[0] == (0, 11)


@given(st.text())
def test_tokens_hold_every_character_but_spaces(text):
    assert "".join(text[start:end] for start, end in tokenize(text)) == "".join(text.split())


def test_iob1_reads_as_two_people():
    assert chunks(["I-PER", "I-PER", "B-PER"]) == [(0, 2, "PER"), (2, 3, "PER")]


@given(st.lists(st.sampled_from(["O", "B-PES", "I-PES", "B-ORG-PUB", "I-ORG-PUB"])))
def test_entities_survive_the_trip_through_tags(tags):
    document = with_tags(Document.from_words("1", ["palavra"] * len(tags)), tags)
    assert chunks(tags_of(document)) == chunks(tags)


@given(st.integers(0, 1000))
def test_a_round_holds_out_13_of_129_whole_documents(seed):
    kept, held_out = hold_out(range(129), 0.1, seed)
    assert len(held_out) == 13
    assert sorted(kept + held_out) == list(range(129))
    assert hold_out(range(129), 0.1, seed)[1] == held_out != hold_out(range(129), 0.1, seed + 1)[1]
