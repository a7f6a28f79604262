"""The pages of `results/`: a short report in `README.md`, and the tables in a page for each chapter."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from keras_ner.experiments.profiles import PROFILES
from keras_ner.output_file import output_file
from keras_ner.phrases import counted
from keras_ner.report import output
from keras_ner.report.claims import RULE, TOLERANCE
from keras_ner.report.figures import gaps
from keras_ner.report.output import figure_name, markdown, markdown_grid, markdown_text
from keras_ner.report.parts import Claim, Entry, Finding, Score, Section

_MAIN_SCRIPT = "table_6_10"
_NEEDS_BERTIMBAU = "table_6_3"
_GAPS_FIGURE = "figures/gaps.png"
# The tables with Silva's overall scores. Her other tables repeat them, or split them by class.
_SCORED = {
    "table_5_3": "Table 5.3: layers",
    "table_5_10": "Table 5.10: units",
    "table_5_11": "Table 5.11: embeddings",
    "table_5_12": "Table 5.12: epochs",
    "table_6_1": "Table 6.1: fine-tuning",
    "table_6_8": "Table 6.8: features, total",
    "table_6_9": "Table 6.9: features, selective",
    "table_6_10": "Table 6.10: BiLSTM",
    "table_b_2": "Table B.2: entity spotter",
}


class Chapter(NamedTuple):
    file: str
    title: str
    scripts: str  # a pattern for their names


_CHAPTERS = (  # a script goes to the first that matches it
    Chapter(
        "silva-settings.md", "Silva, chapters 3 and 5: the corpus and the BiLSTM's settings", r"(table|figure)_[35]_"
    ),
    Chapter("silva-results.md", "Silva, chapter 6: the results", r"(table|figure)_6_"),
    Chapter("silva-appendix.md", "Silva, appendix B: the entity spotter", r"table_b_"),
    Chapter("chaves.md", "Chaves: splits and three models", r"chaves"),
    Chapter("beyond.md", "Beyond the theses", r""),
)

_OPENING = "# Results\n\n`python reproduce/all.py` writes this report from the runs in [`runs/`](runs)."
_CHECKING = """## Check us

| Cost | Command | What it checks |
| --- | --- | --- |
| Seconds | `python reproduce/table_6_10.py` | The table follows from the stored runs |
| Seconds, and the corpus's download | `python reproduce/table_6_10.py --rescore` | The stored scores follow from the \
stored predictions |
| Hours: `--dry-run` says how many | `python reproduce/table_6_10.py --train --profile {profile} --results mine/` | \
The runs follow from the code |

Every other table has a script with the same [options](../docs/reproducing.md#options)."""
_SCOPE = (
    "Evidence on substitutes comes from another encoder, corpus or budget than the thesis's, as its table says. "
    "It can disagree with the thesis without refuting it. Scores are F1 unless a claim says otherwise. "
    "[The manual](../docs/reproducing.md#claims) has the rules for claims that make several comparisons, and for "
    "those on Figures 6.1 to 6.3 and Chaves's Table 1."
)
_CHAPTER_OPENING = (
    "Part of [the results](README.md). Columns named after an author hold her published figures, and the lines above "
    "a table name each departure and substitute. The theses' own figures are not copied: the table under each of ours "
    "has the values that their text states."
)


class Page(NamedTuple):
    """What one script shows."""

    script: str
    heading: str
    sections: Sequence[Section]

    @property
    def chapter(self) -> Chapter:
        return next(chapter for chapter in _CHAPTERS if re.match(chapter.scripts, self.script))

    @property
    def link(self) -> str:
        anchor = re.sub(r"[^\w -]", "", self.heading.lower()).replace(" ", "-")  # as GitHub makes it
        return f"[{markdown_text(self.heading.partition(':')[0])}]({self.chapter.file}#{anchor})"


class _Judged(NamedTuple):
    claim: Claim
    section: Section
    page: Page


def write(pages: Sequence[Page], folder: Path) -> list[Path]:
    """Write the report, its figure and the chapters in `folder`, from the `pages` of all scripts. Returns the paths."""
    texts = {"README.md": report(pages)}
    for chapter in _CHAPTERS:
        texts[chapter.file] = _chapter(chapter, [page for page in pages if page.chapter == chapter])
    for name, text in texts.items():
        with output_file(folder / name) as file:
            file.write(text.encode())
    caption = (
        "Each mark is one overall F1 that Silva published, and that we have runs for. The tables name each departure "
        "and substitute."
    )
    output.save_figure(gaps(_scores(pages), TOLERANCE), [caption], folder / _GAPS_FIGURE)
    return [folder / name for name in texts]


def report(pages: Sequence[Page]) -> str:
    """The answers first, then each claim, from the `pages` of all scripts."""
    claims = _most_faithful_claims(pages)
    main_claims = [judged for judged in claims if judged.page.script == _MAIN_SCRIPT]
    profile = main_claims[0].section.profile.removesuffix("-modified") if main_claims else "thesis"
    chapters = [f"- [{chapter.title}]({chapter.file})" for chapter in _CHAPTERS]
    blocks = [
        _OPENING,
        *_main_finding(main_claims),
        _tally(claims),
        _closeness(pages),
        _what_is_missing(pages),
        f"![Our F1 minus Silva's, for each of her scores]({_GAPS_FIGURE})",
        _CHECKING.format(profile=profile),
        "## The claims",
        f"{RULE} {_SCOPE}",
        markdown_grid(
            [["Claim", "Finding", "Profile", "On substitutes", "Evidence", "From"], *map(_row, claims)], "---"
        ),
        "## The tables and figures",
        "\n".join(chapters),
    ]
    return "\n\n".join(blocks) + "\n"


def _most_faithful_claims(pages: Sequence[Page]) -> list[_Judged]:
    """Of the profiles that are shown, the most faithful that tests a claim speaks for it."""
    candidates = defaultdict(list)
    for page in pages:
        for section in page.sections:
            for table in section.report.tables:
                for claim in table.claims:
                    candidates[claim.text].append(_Judged(claim, section, page))

    def preference(judged: _Judged) -> tuple[bool, int]:
        rank = list(PROFILES).index(judged.section.profile.removesuffix("-modified"))
        return judged.claim.finding == Finding.NOT_TESTED, rank

    return [min(of_one_claim, key=preference) for of_one_claim in candidates.values()]


def _main_finding(claims: Sequence[_Judged]) -> list[str]:
    if not claims:
        return []
    grid = [["Claim", "Finding", "Gain in F1 [95%]", "Two-sided p", "Silva's gain"]]
    for claim, section, _ in claims:
        scenario = claim.text.rpartition("(")[2].removesuffix(")")
        entries: dict[str, Entry] = {}
        for table in section.report.tables:
            entries |= {entry.column: entry for entry in table.entries if entry.row == scenario}
        gain, low, high, p = (
            entries[column] for column in ("F1 difference", "interval low", "interval high", "p two-sided")
        )
        measured = ["", ""]
        if claim.finding != Finding.NOT_TESTED and gain.measured is not None:
            measured = [f"{gain.measured:+.2f} [{low.measured:+.2f}, {high.measured:+.2f}]", f"{p.measured:.3f}"]
        grid.append([claim.text, f"**{claim.verdict}**", *measured, f"{gain.published:+.2f}"])
    _, section, page = claims[0]
    protocol = ["Behind these figures:", *section.preamble]
    for later in page.sections[page.sections.index(section) + 1 :]:
        protocol.append(_gains_so_far(later))
    return [
        f"**Do linguistic features help the BiLSTM?** That is Silva's main claim, in her {page.link}. The total "
        "scenario has ten classes of entities, and the selective one five.",
        markdown_grid(grid, "---"),
        markdown_text(" ".join(protocol)),
    ]


def _gains_so_far(section: Section) -> str:
    """What the features gain in a profile that has too few runs for a finding."""
    f1: dict[str, Entry] = {}
    for table in section.report.tables:
        f1 |= {entry.row: entry for entry in table.entries if entry.column == "F1"}
    text = f"The more faithful profile {section.profile} is unfinished, and may change the finding."
    for scenario in ("total", "selective"):
        plain = f1[f"BiLSTM {scenario}"]
        featured = f1[f"BiLSTM+features {scenario}"]
        if plain.measured is not None and featured.measured is not None:
            gain = featured.measured - plain.measured
            runs = f"{counted(featured.runs, 'run')} with features and {plain.runs} without"
            text += f" Its gain in the {scenario} scenario is {gain:+.2f} so far, from {runs}."
    return text


def _tally(claims: Sequence[_Judged]) -> str:
    counts = Counter(judged.claim.finding for judged in claims)
    parts = [f"{counts[finding]} {finding}" for finding in Finding]
    on_substitutes = sum(claim.substitutes and claim.finding == Finding.SUPPORTED for claim, _, _ in claims)
    return (
        f"**Do the theses hold?** Of their [{counted(len(claims), 'claim')}](#the-claims), "
        f"we find {', '.join(parts[:-1])} and {parts[-1]}. Of those supported, {on_substitutes} rest on substitutes."
    )


def _scores(pages: Sequence[Page]) -> dict[str, list[Score]]:
    """By table, from the first profile that each shows."""
    scores: dict[str, list[Score]] = defaultdict(list)
    for page in pages:
        if page.script in _SCORED:
            for table in page.sections[0].report.tables:
                scores[_SCORED[page.script]] += table.scores
    # Tables 6.8 and 6.9 repeat the scores of Table 6.10.
    main_scores = {score.published for score in scores.get(_SCORED[_MAIN_SCRIPT], ())}
    for name in scores.keys() & {_SCORED["table_6_8"], _SCORED["table_6_9"]}:
        scores[name] = [score for score in scores[name] if score.published not in main_scores]
    return scores


def _closeness(pages: Sequence[Page]) -> str:
    by_table = _scores(pages)
    scores = [score for of_a_table in by_table.values() for score in of_a_table]
    measured = [score for score in scores if score.gap is not None]
    alike = [score.gap for score in measured if score.at_protocol and score.gap is not None]
    text = f"**How close are we?** Of {counted(len(scores), 'overall score')} that Silva published, "
    text += f"we ran {len(alike)} with her settings."
    if alike:
        reproduced = sum(abs(round(gap, 2)) <= TOLERANCE for gap in alike)
        tables = []
        for name, of_a_table in by_table.items():
            if any(score.at_protocol and score.gap is not None for score in of_a_table):
                number, _, subject = name.partition(": ")
                tables.append(f"{number} ({subject})")
        text += f" They are in {' and '.join(tables)}."
        text += f" Ours minus hers is {min(alike):+.2f} to {max(alike):+.2f} points of F1"
        text += f", and {reproduced or 'none'} of them are within {TOLERANCE:g} point, which we call reproduced."
    return (
        f"{text} Another {len(measured) - len(alike)} have another encoder or a smaller budget, so their gaps say "
        f"little, and {len(scores) - len(measured)} have not been run."
    )


def _what_is_missing(pages: Sequence[Page]) -> str:
    reasons = ["Chaves's police reports are confidential, so her study runs on another corpus."]
    for page in pages:
        entries = [entry for section in page.sections for table in section.report.tables for entry in table.entries]
        if page.script == _NEEDS_BERTIMBAU and all(entry.measured is None for entry in entries):
            reasons.insert(0, "Everything that needs BERTimbau, the theses' encoder: we could not download it.")
    reasons.append(
        "We could not install Silva's POS tagger, and she prints no word lists, so we use "
        "[substitutes](../docs/departures.md)."
    )
    return f"**What could not be run?** {' '.join(reasons)}"


def _row(judged: _Judged) -> list[str]:
    claim, section, page = judged
    text = markdown_text(claim.text)
    if claim.finding == Finding.NOT_TESTED:
        return [text, markdown_text(claim.verdict), "", "", "", page.link]
    substitutes = "yes" if claim.substitutes else "no"
    return [text, f"**{claim.finding}**", section.profile, substitutes, markdown_text(claim.evidence), page.link]


def _chapter(chapter: Chapter, pages: Sequence[Page]) -> str:
    blocks = [f"# {chapter.title}\n", f"{_CHAPTER_OPENING}\n", " · ".join(page.link for page in pages) + "\n"]
    for page in pages:
        blocks += [f"## {markdown_text(page.heading)}\n", f"`python reproduce/{page.script}.py`\n"]
        for number, section in enumerate(page.sections):
            figure = section.report.figure
            if figure:
                blocks.append(
                    f"![{markdown_text(figure.title)}](figures/{figure_name(page.script, section, number)})\n"
                )
            blocks.append(markdown([section]))
    return "\n".join(blocks)
