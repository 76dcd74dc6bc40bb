"""From FASTA files to a tuned model, its motif and the effects of variants, in Python.

Run it with `python examples/binding_sites.py`, after `pip install .`.
"""

from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV

import mercer
from mercer.kernels import Spectrum

DATA = Path(__file__).parents[1] / "data"


def read(part: str) -> tuple[list[str], list[int]]:
    bound = mercer.read_fasta(DATA / f"dna/{part}.pos.fa.gz").sequences
    free = mercer.read_fasta(DATA / f"dna/{part}.neg.fa.gz").sequences
    return bound + free, [1] * len(bound) + [0] * len(free)


svc = mercer.SequenceSVC(kernel=Spectrum())
search = GridSearchCV(svc, {"kernel__k": [4, 7]}, scoring="roc_auc", cv=3).fit(*read("train"))
best, (X, y) = search.best_estimator_, read("test")
print(f"{best.kernel}: test AUROC {roc_auc_score(y, best.decision_function(X)):.3f}")
print("the heaviest motif:", best.motifs()[0].consensus)

effects = best.variant_scores(
    DATA / "peaks/variants.vcf", DATA / "peaks/genome.fa.gz", background=200
)
worst = np.argmin(effects["delta_score"])
print("the largest loss:", *(effects[key][worst] for key in ("chrom", "pos", "ref", "alt")))
