import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from keras_ner.corpus.catalogue import CorpusFile
from keras_ner.errors import KerasNerError

CONTENT = b"Doc #\tWord\tTag\nDoc1\tZulmira\tB-PES\n"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def served(tmp_path):
    """A folder, and its address on a loopback server."""
    folder = tmp_path / "served"
    folder.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def file(served, tmp_path, monkeypatch, empty_cache):
    monkeypatch.setenv("KERAS_NER_DATA", str(tmp_path / "data"))
    (served[0] / "a.csv").write_bytes(CONTENT)
    return CorpusFile("sample/a.csv", served[1], hashlib.sha256(CONTENT).hexdigest(), len(CONTENT))


def test_a_file_is_downloaded_once_into_the_data_folder(file, served, tmp_path):
    assert file.fetch() == tmp_path / "data/sample/a.csv"
    (served[0] / "a.csv").unlink()
    assert file.fetch().read_bytes() == CONTENT


def test_a_failed_download_says_which_file_to_put_where(file, served):
    (served[0] / "a.csv").unlink()
    with pytest.raises(KerasNerError) as error:
        file.fetch()
    assert f"{served[1]}/a.csv" in str(error.value)
    assert str(file.path) in str(error.value)


def test_a_download_with_another_checksum_is_not_kept(file, served):
    (served[0] / "a.csv").write_bytes(b"something else")
    with pytest.raises(KerasNerError, match="checksum differs"):
        file.fetch()
    assert not list(file.path.parent.iterdir())


def test_a_changed_file_in_the_users_folder_is_refused_and_left_alone(file):
    file.fetch().write_bytes(b"my corrections")
    with pytest.raises(KerasNerError, match="not the published file"):
        file.fetch()
    assert file.path.read_bytes() == b"my corrections"


def test_a_damaged_file_in_the_cache_is_downloaded_again(file, monkeypatch):
    monkeypatch.delenv("KERAS_NER_DATA")
    file.fetch().write_bytes(b"damaged")
    assert file.fetch().read_bytes() == CONTENT
