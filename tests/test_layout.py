import re
from pathlib import Path

# As in docs/layout.md.
ORDER = [
    "settings",
    "corpus",
    "evaluation",
    "features",
    "layers",
    "encoding",
    "taggers",
    "experiments",
    "report",
    "api",
    "cli",
]
PLUMBING = ["errors", "phrases", "progress", "cache", "output_file"]


def test_a_package_imports_only_those_before_it():
    rank = {name: place for place, name in enumerate([*PLUMBING, *ORDER])}
    root = Path(__file__).parents[1] / "keras_ner"
    imports = [
        (file.relative_to(root), imported)
        for file in root.rglob("*.py")
        if not (file.parent == root and file.stem.startswith("__"))
        for imported in re.findall(r"(?:from|import) keras_ner\.(\w+)", file.read_text("utf-8"))
    ]
    assert len(imports) > 100
    assert [(file, name) for file, name in imports if rank[name] > rank[Path(file.parts[0]).stem]] == []
