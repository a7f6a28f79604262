from dataclasses import replace

from keras_ner.settings import ALL_FEATURES, BERT_PT, SHORT_RECIPE, BiLSTMConfig, FineTuneConfig, choose, named


def test_the_defaults_are_the_best_recipes_with_bertimbau_and_a_preset_is_the_thesis():
    assert choose({}) == replace(SHORT_RECIPE, encoder=BERT_PT, validation_share=0.1, keep_best=True, retokenize=True)
    assert choose({"preset": "silva"}) == FineTuneConfig(retokenize=True)
    assert named("BiLSTM+silva+features", {}) == BiLSTMConfig(features=ALL_FEATURES, retokenize=True)
    sound = choose({"model": "bilstm"})
    assert (sound.wrap_windows, sound.spurious_labels, sound.legal_tags, sound.keep_best) == (True, False, True, True)


def test_an_option_comes_before_the_file_and_the_file_before_the_preset(tmp_path):
    (tmp_path / "a.toml").write_text('Model = "bilstm"\npreset = "silva"\nunits = 8\nepochs = 2\nlearning-rate = 0.1')
    assert choose({"epochs": 3, "crf": None}, tmp_path / "a.toml") == BiLSTMConfig(
        units=8, epochs=3, learning_rate=0.1, retokenize=True
    )
