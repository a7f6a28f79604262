import pytest

from keras_ner.cache import CacheEntry


@pytest.fixture
def entry(empty_cache):
    return CacheEntry("kind", "key", ".txt")


def writing(text):
    return lambda path: path.write_text(text)


def test_an_entry_is_built_once(entry):
    entry.find_or_build(writing("first"))
    assert entry.find_or_build(writing("second")).read_text() == "first"


def test_a_damaged_entry_is_rebuilt(entry):
    entry.find_or_build(writing("first")).write_text("firs")
    assert entry.find_or_build(writing("second")).read_text() == "second"
    assert len(list(entry.folder.glob("*.txt"))) == 1


def test_a_write_that_fails_leaves_the_previous_version(entry):
    def interrupted(path):
        path.write_text("half")
        raise KeyboardInterrupt

    kept = entry.replace(writing("first"))
    with pytest.raises(KeyboardInterrupt):
        entry.replace(interrupted)
    assert list(entry.folder.glob("*.txt")) == [kept]
    assert entry.find().read_text() == "first"
