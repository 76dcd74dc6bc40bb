"""Joachims's table of break-even points on Reuters-21578, computed again."""

import json
from pathlib import Path
from typing import Any

import corpus
from bench import Bench
from process import Word, run

# Joachims 1998, "Text categorization with support vector machines": each kernel's
# micro-averaged break-even, and that of the ten largest categories for one kernel.
PAPER = {
    "linear": ("linear", 84.2),
    "poly 2": ("poly:degree=2,gamma=1,coef0=1", 85.1),
    "poly 3": ("poly:degree=3,gamma=1,coef0=1", 85.9),
    "poly 4": ("poly:degree=4,gamma=1,coef0=1", 86.2),
    "poly 5": ("poly:degree=5,gamma=1,coef0=1", 85.9),
    "rbf 0.6": ("rbf:gamma=0.6", 86.4),
    "rbf 0.8": ("rbf:gamma=0.8", 86.5),
    "rbf 1.0": ("rbf:gamma=1", 86.3),
    "rbf 1.2": ("rbf:gamma=1.2", 86.2),
}
PAPER_RBF_08 = {
    "earn": 98.5,
    "acq": 95.3,
    "money-fx": 75.4,
    "grain": 91.9,
    "crude": 89.0,
    "trade": 78.0,
    "interest": 75.0,
    "ship": 86.5,
    "wheat": 85.9,
    "corn": 85.7,
}

STEMS = ("--language", "english", "--numbers", "keep", "--min-df", 3)
JOACHIMS = (*STEMS, "--tf", "raw", "-C", 1000)
PRESENCE = (*STEMS, "--tf", "binary", "--no-idf", "--top-terms", 1000)


def files(bench: Bench) -> tuple[Path, Path]:
    """The training and test documents, with only the 90 categories as labels."""
    folder = bench.data / "reuters21578"
    kept = set((folder / "categories90.txt").read_text().split())

    def write(name: str) -> Path:
        documents = corpus.read(folder / name)[: bench.limit]
        return corpus.write(
            bench.work / name,
            (d._replace(labels=[c for c in d.labels if c in kept]) for d in documents),
        )

    return write("train.jsonl.gz"), write("test.jsonl.gz")


def table(bench: Bench) -> None:
    report, (train, test) = bench.report, files(bench)

    def evaluate(*options: Word) -> Any:
        model = bench.work / "reuters.model"
        run(bench.mercer.binary, "train", train, *options, "-o", model)
        bench.mercer.objective(model)
        done = run(bench.mercer.binary, "eval", model, test, "--json")
        return json.loads(done.stdout)

    def row(name: str, cells: list[str] | list[float]) -> None:
        texts = (cell if isinstance(cell, str) else f"{cell:.1f}" for cell in cells)
        report.note(f"{name:14}" + "".join(f"{text:>9}" for text in texts))

    def print_table(options: tuple[Word, ...], beside_paper: bool) -> list[float]:
        results = [evaluate(*options, "--kernel", spec) for spec, _ in PAPER.values()]
        row("", [*PAPER, *["paper 0.8"] * beside_paper])
        for category, paper in PAPER_RBF_08.items():
            each = (r["per_class"].get(category, {}).get("break_even") for r in results)
            cells = [100 * (value or float("nan")) for value in each]
            row(category, cells + [paper] * beside_paper)
        micro = [100 * result["break_even"] for result in results]
        row("micro-average", micro)
        return micro

    report.heading("Reuters-21578, break-even points: tf-idf of stems, C = 1000")
    ours = print_table(JOACHIMS, beside_paper=True)
    paper = [figure for _, figure in PAPER.values()]
    row("Joachims 1998", paper)
    worst = min(a - b for a, b in zip(ours, paper, strict=True))
    report.at_least("Reuters, least gain on the paper", worst, -0.7, " points")

    report.heading(
        "The same: presence of the top 1,000 stems by information gain, C = 1"
    )
    print_table(PRESENCE, beside_paper=False)

    report.heading("The same: default options")
    report.at_least("Reuters, defaults", 100 * evaluate()["break_even"], 88.0, "%")
