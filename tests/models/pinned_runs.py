"""One tiny run of each model. `fixtures/pinned-runs.json` holds what each gave at behaviour version 1."""

from dataclasses import replace

from keras_ner.corpus.document import Document
from keras_ner.corpus.tags import with_tags
from keras_ner.features.extractor import FeatureExtractor
from keras_ner.features.lexical import read_word_lists
from keras_ner.features.pos import PosTagger
from keras_ner.features.spotter import EntitySpotter
from keras_ner.settings import ALL_FEATURES, SHORT_RECIPE, TINY_ENCODER, BiLSTMConfig, CNNConfig, WordBiLSTMConfig

BILSTM = BiLSTMConfig(encoder=TINY_ENCODER, window=24, stride=16, units=8, learning_rate=0.05, batch_size=4, epochs=3)
BERT = replace(SHORT_RECIPE, encoder=TINY_ENCODER, mixed_precision=False, learning_rate=2e-3, head_rate=0.1, epochs=3)
WITH_FEATURES = {"features": ALL_FEATURES, "feature_size": 4}
CONFIGS = {
    "bilstm": replace(BILSTM, **WITH_FEATURES),
    "bilstm with a CRF": replace(BILSTM, crf=True, legal_tags=True, wrap_windows=True, keep_best=True),
    "bert": replace(BERT, window=24, stride=16, batch_size=4, crf=True, validation_share=0.1, **WITH_FEATURES),
    "bert in parts": replace(BERT, window=96, stride=64, batch_size=5, accumulation=3, epochs=6, validation_share=0.1),
    "word-bilstm": WordBiLSTMConfig(window=8, stride=6, units=8, learning_rate=0.03, batch_size=4, epochs=3),
    "cnn": CNNConfig(pretrained=False, batch_size=2, epochs=3),
}


def report(number):
    """Reports differ in their length, so that their batches do."""
    name = ["Ana", "Rui", "Zulmira", "Otelo", "Bia"][number % 5]
    street = ["Faro", "Natal", "Braga", "Belém"][number % 4]
    rain = number * number % 7 * 2
    words = ["chuva"] * rain + f"a tia {name} mora na Rua {street} .".split()
    pos = ["N"] * rain + ["ART", "N", "NPROP", "V", "PREP", "NPROP", "NPROP", "PU"]
    tags = ["O"] * rain + ["O", "O", "B-PES", "O", "O", "B-LOC", "I-LOC", "O"]
    return with_tags(Document.from_words(str(number), words, pos), tags)


def arguments(name):
    """(config, training documents, keywords of `train_model`, test documents)"""
    config = CONFIGS[name]
    reports = [report(number) for number in range(31)]
    training = reports[:24]
    test = [replace(document, entities=()) for document in reports[27:]]
    if name in ("word-bilstm", "cnn"):
        return config, training, {"validation": reports[24:27], "seed": 1}, test
    spotter = EntitySpotter(training, PosTagger())
    extractor = FeatureExtractor(config.features, PosTagger(), spotter, read_word_lists())
    return config, training, {"extractor": extractor, "seed": 1}, test


def outcome(tagger, test):
    predicted = tagger.predict(test)
    return {
        "history": [{key: value for key, value in epoch.items() if key != "seconds"} for epoch in tagger.history],
        "entities": [[list(entity) for entity in document.entities] for document in predicted],
        "confidences": [document.confidence for document in predicted],
    }
