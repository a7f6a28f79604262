"""The commands, code and links of the README and the docs."""

import io
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import keras_ner
from keras_ner.cli.main import app
from keras_ner.settings import SOUND_DEFAULTS, TINY_ENCODER, XLM_R

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Installing is what `.ci/run` does.
INSTALLING = ("python3.14 -m venv", "pip install", "source ")


@pytest.fixture
def a_users_folder(tmp_path, eagerly, monkeypatch):
    """With the files that the docs name, and with models cut down to a tiny encoder and one epoch."""
    monkeypatch.chdir(tmp_path)
    documents = keras_ner.read("sample")
    keras_ner.write(documents, "reports.jsonl")
    keras_ner.write(keras_ner.split("reports.jsonl").test, "mine.jsonl")
    keras_ner.write(documents, "labelled/reports.jsonl")
    pd.DataFrame({"text": [document.text for document in documents[:3]]}).to_excel("reports.xlsx", index=False)
    for model, settings in SOUND_DEFAULTS.items():
        small = {"encoder": TINY_ENCODER, "units": 4, "epochs": 1, "batch_size": 512, "window": 16, "stride": 14}
        monkeypatch.setitem(
            SOUND_DEFAULTS, model, replace(settings, **{n: small[n] for n in small if hasattr(settings, n)})
        )


@pytest.fixture
def run_line(run_script, monkeypatch):
    """A script that would train only says its cost, and a comparison takes one seed."""

    def run_line(line):
        piped, _, command = line.rpartition(" | ")
        program, *arguments = shlex.split(command, comments=True)
        if piped:
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(shlex.split(piped)[1].encode())))
        if program == "keras-ner":
            with pytest.raises(SystemExit) as ended:
                app([*arguments, *(["--seeds", "1"] if arguments[0] == "compare" else [])])
            assert not ended.value.code, line
        else:
            assert program == "python", line
            options = ["--results", "results", *(["--dry-run"] if "--train" in arguments else [])]
            status, printed = run_script(ROOT / arguments[0], *arguments[1:], *options)
            assert not status, printed

    return run_line


def blocks_of(page):
    return re.findall(r"```(sh|python)\n(.*?)```", page.read_text("utf-8").replace(XLM_R, TINY_ENCODER), re.DOTALL)


@pytest.mark.parametrize("page", list(filter(blocks_of, PAGES)), ids=lambda page: page.name)
def test_a_pages_commands_and_code_run_in_their_order(page, a_users_folder, run_line, tmp_path):
    for language, block in blocks_of(page):
        if "main(build" in block:
            (script := tmp_path / "script.py").write_text(block, "utf-8")
            run_line(shlex.join(["python", str(script)]))
        elif language == "python":
            exec(block, {"__name__": "__main__"})
        else:
            for line in block.splitlines():
                if not line.startswith(INSTALLING):
                    run_line(line)


def test_ci_runs_the_readmes_test_command():
    (line,) = (line for line in (ROOT / "README.md").read_text("utf-8").splitlines() if "pytest" in line)
    steps = (ROOT / ".ci/run").read_text().replace(" -q --no-compile", "").splitlines()
    assert set(line.split(" && ")) <= set(steps)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page, anchor_of):
    prose = re.sub(r"`[^`\n]*`", "code", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall("(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else []
        assert not anchor or anchor in map(anchor_of, headings), anchor
