"""The scripts on the runs that the project ships."""

import re
import shutil
import subprocess
import sys

import pytest

WAITING_FOR_BERTIMBAU = ("table_6_3", "table_6_5", "figure_6_6", "figure_6_7")


@pytest.fixture
def results(root, tmp_path):
    shutil.copytree(root / "results/runs", tmp_path / "runs")
    return tmp_path


@pytest.mark.slow
def test_the_stored_predictions_give_every_stored_score_and_those_give_the_committed_tables(
    run_script, root, results, corpora
):
    status, printed = run_script("all", "--results", results, "--rescore")
    assert status == 0, printed
    assert f"from their predictions: {len(list(results.glob('runs/*')))}." in printed
    assert run_script("chaves", "--results", results)[0] == 0

    def files(folder):
        outputs = [*folder.glob("*.md"), *folder.glob("tables/*"), *folder.glob("figures/*")]
        return {file.relative_to(folder) for file in outputs if file.stem != "table_a_1"}

    assert files(results) == files(root / "results")
    for name in (name for name in files(results) if name.suffix != ".png"):
        made = (results / name).read_text("utf-8").replace(f" --results {results}", "")
        assert made == (root / "results" / name).read_text("utf-8"), name


def test_the_stored_runs_give_the_committed_tables(run_script, root, results, monkeypatch):
    monkeypatch.setattr("keras_ner.report.output.save_figure", lambda *arguments: None)
    assert run_script("all", "--results", results)[0] == 0
    for file in [*results.glob("*.md"), *results.glob("tables/*")]:
        made = file.read_text("utf-8").replace(f" --results {results}", "")
        assert made == (root / "results" / file.relative_to(results)).read_text("utf-8"), file.name


ADDING_A_TABLE = '''"""Does a CRF help the BiLSTM?"""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.report.claims import beats
from keras_ner.report.claims import claims_table
from keras_ner.report.parts import Report
from keras_ner.settings import BiLSTMConfig


def build(study: SilvaStudy) -> Report:
    cells = study.runs({"softmax": BiLSTMConfig(), "CRF": BiLSTMConfig(crf=True)})
    return Report(claims_table([beats("A CRF helps", cells, ["CRF total"], ["softmax total"])]))


if __name__ == "__main__":
    main(build)
'''


@pytest.mark.parametrize(
    ("row", "status", "message"), [("CRF total", 0, "not tested: no runs"), ("CRF", 1, "names the row 'CRF'")]
)
def test_a_script_that_names_no_study_gets_silvas_and_its_claim_must_name_a_row(
    run_script, tmp_path, row, status, message
):
    script = tmp_path / "crf.py"
    script.write_text(ADDING_A_TABLE.replace("CRF total", row))
    exit_status, printed = run_script(script, "--results", tmp_path)
    assert exit_status == status
    assert message in printed


def test_the_readmes_figures_are_the_tables(root, table):
    def figure(script, row, column="F1"):
        return table(root / "results", script).loc[row, column]

    readme = " ".join((root / "README.md").read_text("utf-8").split())
    for scenario in ("total", "selective"):
        plain, featured = (figure("table_6_10", f"{model} {scenario}") for model in ("BiLSTM", "BiLSTM+features"))
        gain, p = (figure("table_6_10", scenario, column) for column in ("F1 difference", "p two-sided"))
        low, high = (figure("table_6_10", scenario, f"interval {end}").measured for end in ("low", "high"))
        measured = [f"{row.measured:.2f} ± {row.sd:.2f}" for row in (plain, featured)]
        measured.append(f"{gain.measured:+.2f} [{low:+.2f}, {high:+.2f}]")
        published = [f"{plain.published:.2f}", f"{featured.published:.2f}", f"{gain.published:+.2f}"]
        assert " | ".join([scenario.capitalize(), *measured, f"{p.measured:.3f}", *published]) in readme
        assert f"**{figure('beyond', f'best recipe {scenario}').measured:.2f}** in the {scenario}" in readme
    assert f"our F1 is {figure('table_5_3', 'sum of 2', 'BERT-ML').measured:.2f}" in readme
    layers = table(root / "results", "table_5_3")
    gaps = (layers["published"] - layers["measured"]).dropna()
    assert f"we are {gaps.min():.1f} to {gaps.max():.1f} points of F1 below her" in readme
    for model in ("BERT", "CNN", "BiLSTM-CRF"):
        assert (
            f"{figure('chaves_table_7', model).measured:.2f} for {'' if model == 'BERT' else 'the '}{model}" in readme
        )


def test_the_results_pages_link_to_every_table_and_figure_and_to_nothing_else(root, anchor_of):
    pages = {file.name: file.read_text("utf-8") for file in root.glob("results/*.md")}
    links = set(re.findall(r"\]\((?!\.\./|#)(.*?)\)", "\n".join(pages.values())))
    expected = {"runs", *pages, *(f"figures/{file.name}" for file in root.glob("results/figures/*"))}
    for name in pages.keys() - {"README.md"}:
        expected |= {f"{name}#{anchor_of(heading)}" for heading in re.findall("(?m)^## (.*)", pages[name])}
    assert links == expected


def test_the_report_opens_with_the_main_finding_and_counts_its_own_claims(root, table):
    opening, claims = (root / "results/README.md").read_text("utf-8").split("## The claims")
    first_screen = opening.partition("![")[0]
    gain = table(root / "results", "table_6_10").at[("total", "F1 difference"), "measured"]
    assert f"| {gain:+.2f} [" in first_screen
    assert len(first_screen.splitlines()) < 25
    for finding in ("supported", "contradicted", "inconclusive"):
        assert f"{claims.count(f'| **{finding}** |')} {finding}" in first_screen
    assert f"{claims.count('| not tested')} not tested" in first_screen


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX, with booktabs and adjustbox")
def test_the_latex_tables_compile(root, tmp_path):
    tables = [file.read_text("utf-8") for file in sorted(root.glob("results/tables/*.tex"))]
    opening = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{booktabs,adjustbox}\begin{document}"
    (tmp_path / "all.tex").write_text("\n\\clearpage\n".join([opening, *tables, r"\end{document}"]), "utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, input=b"", capture_output=True)
    assert done.returncode == 0, done.stdout[-1000:]


def test_the_counts_agree_with_the_thesis_and_with_other_runs(root, table):
    counts, tokens, spotted = (table(root / "results", name) for name in ("table_3_1", "figure_6_13", "table_b_2"))
    by_class = table(root / "results", "table_6_2").xs("N", level="column")["published"].rename({"micro": "total"})
    assert counts.xs("MiniHAREM", level="column")["measured"].to_dict() == by_class.to_dict()
    gold = tokens["measured"].drop("Difference", level="column").groupby("row").sum()
    assert gold["PES"] == 1636
    assert gold["COI"] == 275
    assert gold.drop("O").sum() == spotted.at[("EN", "Tokens"), "published"]


def test_table_a_1_has_the_thesiss_thirteen_contexts_in_her_order(run_script, tmp_path, corpora):
    assert run_script("table_a_1", "--results", tmp_path)[0] == 0
    rows = re.findall(r"\| Santos-\d+ \| (\w+) \| (.*)", (tmp_path / "tables/table_a_1.md").read_text("utf-8"))
    assert [number for number, (label, _) in enumerate(rows, start=1) if label == "LOC"] == [2, 4, 5, 13]
    assert "Arulemo [Santos] Novaes" in rows[0][1]
    assert "Alameda [Santos]" in rows[12][1]
    assert "does not have the word" in run_script("table_a_1", "--results", tmp_path, "--word", "Brejolândia")[1]


def test_table_6_10_needs_no_network_corpus_or_tensorflow(command, results, monkeypatch, root, table, offline):
    monkeypatch.setenv("KERAS_NER_DATA", str(results / "absent"))
    guard = """
import runpy
def forbid(event, arguments):
    assert event != "import" or arguments[0] not in ("tensorflow", "keras", "transformers", "torch"), arguments[0]
sys.addaudithook(forbid)
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
    line = [sys.executable, "-c", offline + guard, *command("table_6_10", "--results", results)[1:]]
    done = subprocess.run(line, capture_output=True, text=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert f"{table(root / 'results', 'table_6_10').at[('BiLSTM total', 'F1'), 'measured']:.2f} ±" in done.stdout
    assert (results / "figures/table_6_10.png").stat().st_size > 10_000


def test_the_stored_results_meet_their_targets(root, table):
    results = root / "results"
    table_6_10 = table(results, "table_6_10")
    assert set(zip(table_6_10["profile"], table_6_10["runs"], strict=True)) in ({("cpu", 5)}, {("multilingual", 10)})
    assert table(results, "table_b_2").at[("POS tagger", "Accuracy"), "measured"] >= 96.5
    assert table(results, "table_b_2").at[("EN", "F1"), "measured"] == pytest.approx(88.01, abs=1.5)


def test_the_docs_give_the_range_of_table_5_3s_gaps(root, table):
    cells = table(root / "results", "table_5_3").xs("BERT-ML", level="column")
    gaps = cells["published"] - cells["measured"]
    page = " ".join((root / "docs/fidelity.md").read_text("utf-8").split())
    assert f"{gaps.min():.2f} to {gaps.max():.2f} points" in page


@pytest.mark.parametrize(
    ("script", "runs"),
    [
        ("table_5_10", [3] * 4),
        ("table_5_11", [1] * 4),
        ("table_5_12", [1] * 4),
        ("table_6_8", [2] * 8),
        ("table_6_9", [2] * 8),
    ],
)
def test_a_table_has_all_the_runs_of_the_cpu_profile(root, table, script, runs):
    assert table(root / "results", script).xs("F1", level="column")["runs"].tolist() == runs


def test_the_docs_give_the_cost_of_stopping_at_ten_epochs(root, table):
    f1 = table(root / "results", "table_5_12").xs("F1", level="column")["measured"]
    assert f1.idxmax() == "50 epochs"
    assert f"costs {f1['50 epochs'] - f1['10 epochs']:.1f} points" in (root / "docs/fidelity.md").read_text("utf-8")


def test_the_fine_tuned_results_meet_their_targets(root, table):
    thesis, beyond = (table(root / "results", script).xs("F1", level="column") for script in ("table_6_1", "beyond"))
    assert thesis.loc[["BERT-ML total", "BERT-ML selective"], "runs"].tolist() == [2, 2]
    assert thesis.at["BERT-ML total", "measured"] >= 70
    assert thesis.at["BERT-ML selective", "measured"] >= 76
    assert set(beyond["runs"]) == {2}
    assert beyond.at["best recipe total", "measured"] > 75.22
    assert beyond.at["best recipe selective", "measured"] > 81.09


@pytest.mark.parametrize("name", WAITING_FOR_BERTIMBAU)
def test_no_other_encoder_fills_bertimbaus_tables(run_script, results, table, name):
    assert f"python reproduce/{name}.py --train --profile thesis" in run_script(name, "--results", results)[1]
    assert "Nothing to train" in run_script(name, "--results", results, "--profile", "cpu", "--dry-run")[1]
    assert table(results, name)["measured"].isna().all()


def test_a_cell_without_runs_says_so_and_gives_the_command(run_script, tmp_path, table):
    status, printed = run_script("table_6_10", "--results", tmp_path)
    assert status == 0
    assert "no runs" in printed
    assert re.findall(r"table_6_10.py --train --profile (\w+)", printed) == ["thesis", "multilingual", "cpu"]
    assert table(tmp_path, "table_6_10")["measured"].isna().all()


def test_another_view_leaves_the_shipped_tables_alone(root, results):
    checkout = results / "checkout"
    shutil.copytree(root / "reproduce", checkout / "reproduce")
    shutil.copytree(results / "runs", checkout / "results/runs")
    subprocess.run([sys.executable, checkout / "reproduce/table_6_7.py", "--only", "total"], check=True)
    assert "selective" not in (checkout / "results/selection/tables/table_6_7.csv").read_text()
    assert "selective" in (checkout / "results/tables/table_6_7.csv").read_text()


@pytest.mark.parametrize(
    ("script", "only", "columns"),
    [
        ("table_3_1", "XML", {"First HAREM, XML", "MiniHAREM, XML"}),
        ("table_b_3", "EN", {"EN"}),
        ("table_6_12", "BiLSTM+features", {"BiLSTM+features"}),
    ],
)
def test_only_selects_the_columns_of_a_table_by_class(run_script, results, table, script, only, columns):
    assert run_script(script, "--results", results, "--only", only)[0] == 0
    assert set(table(results, script).index.unique("column")) == columns


def test_a_table_of_f1_is_not_shown_for_another_metric(run_script, results):
    status, printed = run_script("table_6_12", "--results", results, "--only", "Recall")
    assert status == 1
    assert "--only leaves out" in printed


def test_a_narrow_terminal_breaks_no_name_or_number(run_script, results, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    printed = run_script("table_6_10", "--results", results, "--profile", "cpu")[1]
    assert printed.count("BiLSTM+features selective") == 2
    assert len(re.findall(r"\d\d\.\d\d ± \d\.\d\d", printed)) == 12


def test_a_dry_run_gives_the_cost_and_writes_nothing(run_script, tmp_path):
    status, printed = run_script("table_6_10", "--dry-run", "--results", tmp_path)
    assert status == 0
    assert "Runs to train: 40" in printed
    assert "Downloads:" in printed
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--only", "nothing"], "The rows are: BiLSTM total;"),
        (["--word", "Brasil"], "does not take --word"),
        (["--word-lists", "absent.toml"], "Cannot read absent.toml"),
        (["--jobs", "2", "--scheduler", "tcp://127.0.0.1:1"], "not both"),
        (["--rescore"], "no runs to score again"),
        (["--seeds", "0"], "--seeds"),
        (["--profile", "fast"], "--profile"),
    ],
)
def test_a_bad_option_ends_with_one_message(run_script, tmp_path, options, message):
    status, printed = run_script("table_6_10", "--results", tmp_path, *options)
    assert status in (1, 2)
    assert message in printed
    assert printed.count("Error:") == 1
    assert not list(tmp_path.iterdir())
