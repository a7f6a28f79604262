import io
from contextlib import redirect_stdout

import pytest

from keras_ner.report.output import csv, latex, markdown
from keras_ner.report.parts import Entry, Report, Section, Table
from keras_ner.report.terminal import show


def sections_with(text):
    table = Table(text, ["", text], [[text, "1"]], [Entry(text, text, None, -1.0, None, 1)], [text])
    return [Section("cpu", [text], Report(table))]


def test_text_that_looks_like_markup_stays_text():
    sections = sections_with("<b>50% & R$_1|")
    assert markdown(sections).count(r"\<b\>50% \& R\$\_1\|") == 5
    assert latex(sections).count(r"50\% \& R\$\_1") == 5


def test_a_label_is_no_formula_in_the_csv():
    assert csv(sections_with("=1+1")).splitlines()[1] == "cpu,'=1+1,'=1+1,,-1,,1"


def in_the_terminal(sections):
    with redirect_stdout(io.StringIO()) as printed:
        show(sections)
    return printed.getvalue()


@pytest.mark.parametrize("render", [in_the_terminal, markdown, latex, csv])
def test_an_escape_or_a_line_break_in_a_label_is_spelled_out(render):
    rendered = render(sections_with("A\x1b[2J\r\n# B"))
    assert "\x1b" not in rendered
    assert "x1b" in rendered
    assert len(rendered.splitlines()) == len(render(sections_with("A")).splitlines())


def test_latex_keeps_letters_that_its_default_fonts_lack_and_says_what_they_need():
    written = latex(sections_with("ЛИЦО_人名 ação"))
    assert r"ЛИЦО\_人名 a\c{c}\~ao" in written
    assert "XeLaTeX" in written
    assert "XeLaTeX" not in latex(sections_with("ação ±"))


def test_a_latex_table_too_long_for_a_page_goes_on_in_another():
    table = Table("Labels", ["", "F1"], [[f"row{number}", "1"] for number in range(66)])
    first, second = latex([Section("cpu", [], Report(table))]).split(r"\caption{Labels (continued)}")
    assert (first.count("row"), second.count("row")) == (40, 26)
