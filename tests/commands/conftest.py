import pytest

from keras_ner.cli.main import app


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    """`keras-ner` in this process and in an empty folder: (exit status, standard output, standard error)."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            app(list(map(str, arguments)), prog_name="keras-ner")
        return ended.value.code, *capfd.readouterr()

    return run
