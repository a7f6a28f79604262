import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import keras_ner
from keras_ner import output_file as outputs
from keras_ner.errors import KerasNerError
from keras_ner.output_file import note_input, output_file, output_folder, protect


@pytest.fixture(autouse=True)
def _nothing_read_yet(monkeypatch, tmp_path):
    monkeypatch.setattr(outputs, "_barriers", set())
    monkeypatch.chdir(tmp_path)
    umask = os.umask(0o022)
    yield
    os.umask(umask)


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def contents(folder="."):
    return {path.as_posix(): path.read_text() for path in Path(folder).rglob("*") if path.is_file()}


def names():
    return [path.name for path in Path().iterdir()]


def write(name, text="novo"):
    with output_file(name) as file:
        file.write(text.encode())


def test_a_failed_write_leaves_the_earlier_file_and_no_draft():
    write("out.txt", "velho")
    with pytest.raises(KeyboardInterrupt), output_file("out.txt") as file:
        file.write(b"metade")
        raise KeyboardInterrupt
    assert names() == ["out.txt"]
    assert contents() == {"out.txt": "velho"}


def test_a_new_folder_appears_only_when_it_is_complete():
    with output_folder(Path("model")) as draft:
        (draft / "a").write_text("1")
        assert not Path("model").exists()
    assert contents() == {"model/a": "1"}


def test_an_existing_folder_loses_only_what_is_replaced():
    for name in ("model/a", "model/encoder/b", "model/notes"):
        write(name, "velho")
    with output_folder(Path("model"), replaces=["encoder"]) as draft:
        (draft / "a").write_text("novo")
    assert contents() == {"model/a": "novo", "model/notes": "velho"}


@pytest.mark.parametrize("failing_move", range(4))
def test_a_move_that_fails_is_undone_with_all_before_it(monkeypatch, failing_move):
    write("parts/a", "velho")
    write("parts/b", "velho")
    moves, rename = iter(range(99)), Path.rename

    def failing(origin, target):
        if next(moves) == failing_move:
            raise OSError("disk")
        return rename(origin, target)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(OSError, match="disk"), output_folder(Path("parts")) as draft:
        (draft / "a").write_text("novo")
        (draft / "b").write_text("novo")
    assert contents() == {"parts/a": "velho", "parts/b": "velho"}


def test_a_file_never_replaces_a_users_folder():
    write("parts/a/notes", "velho")
    with pytest.raises(IsADirectoryError), output_folder(Path("parts")) as draft:
        (draft / "a").write_text("novo")
        (draft / "b").write_text("novo")
    assert contents() == {"parts/a/notes": "velho"}


@pytest.mark.parametrize(
    ("folder_mode", "file_mode", "expected"),
    [(0o755, 0o644, 0o644), (0o755, 0o640, 0o640), (0o755, 0o600, 0o600), (0o700, 0o644, 0o600), (0o750, 0o644, 0o640)],
)
@pytest.mark.parametrize("name", ["corpus", "corpus/a.txt", "link.txt"])
def test_an_output_is_as_open_as_its_input_and_no_more(folder_mode, file_mode, expected, name):
    write("corpus/a.txt")
    Path("link.txt").symlink_to("corpus/a.txt")
    Path("corpus/a.txt").chmod(file_mode)
    Path("corpus").chmod(folder_mode)
    note_input(name)
    write("out.txt")
    assert mode("out.txt") == expected


def test_another_group_than_the_inputs_is_not_let_in():
    outputs._barriers.add(outputs._Barrier(None, os.getgid() + 1))
    write("out.txt")
    assert mode("out.txt") == 0o600


@pytest.mark.parametrize(("named", "private"), [("a.ann", "a.txt"), ("a.txt", "a.ann")])
def test_brats_other_file_counts_as_an_input(named, private):
    Path("a.txt").write_text("Ana saiu")
    Path("a.ann").write_text("T1\tPES 0 3\tAna\n")
    Path(private).chmod(0o600)
    keras_ner.write(keras_ner.read(named), "out.jsonl")
    assert mode("out.jsonl") == 0o600


def test_what_came_through_a_named_pipe_is_private():
    os.mkfifo("pipe", 0o644)
    note_input("pipe")
    write("out.txt")
    assert mode("out.txt") == 0o600


def test_all_of_a_folder_is_private_after_standard_input():
    note_input("-")
    with output_folder(Path("model")) as draft:
        (draft / "encoder").mkdir()
        (draft / "encoder/vocab.txt").write_text("Zulmira")
    assert [mode(name) for name in ("model", "model/encoder", "model/encoder/vocab.txt")] == [0o700, 0o700, 0o600]


def test_a_replaced_file_takes_the_narrower_of_its_own_permissions_and_the_inputs():
    write("private.txt")
    write("open.txt")
    Path("private.txt").chmod(0o600)
    write("private.txt")
    assert mode("private.txt") == 0o600
    note_input("private.txt")
    write("open.txt")
    assert mode("open.txt") == 0o600


def test_standard_input_and_output_count_as_the_files_behind_them(monkeypatch):
    write("in.txt")
    with Path("in.txt").open("r+") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", file)
        with pytest.raises(KerasNerError, match="Standard output is also an input"):
            protect([Path("in.txt")], "-")
        patch.setattr(sys, "stdin", file)
        with pytest.raises(KerasNerError, match="also an input"):
            protect([], "in.txt")


@pytest.fixture
def writer():
    """A process in the middle of writing `out.txt`."""
    program = """
import select, sys
from keras_ner.output_file import output_file
with output_file("out.txt") as file:
    file.write(b"segredo")
    file.flush()
    print(flush=True)
    while not select.select([sys.stdin], [], [], 0.05)[0]:
        pass  # one long wait would miss a signal that came just before it
"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_terminated_process_removes_its_draft_and_still_dies_of_the_signal(writer, number):
    writer.send_signal(number)
    assert writer.wait() == -number
    assert names() == []


def test_a_killed_process_leaves_a_private_draft_that_the_next_write_removes(writer):
    writer.kill()
    writer.wait()
    assert [mode(name) for name in names()] == [0o700]
    write("other.txt")
    assert names() == ["other.txt"]


def test_the_draft_of_a_living_process_is_left_alone(writer):
    write("other.txt")
    writer.communicate()
    assert contents() == {"other.txt": "novo", "out.txt": "segredo"}
