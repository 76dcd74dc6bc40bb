# mypy: disable-error-code="import-untyped,import-not-found"
"""The scikit-learn peer for a grid search.

Usage: sklearn_grid.py ROWS FOLDS C,C,... GAMMA,GAMMA,...

Prints C, gamma and the mean accuracy of each point. FOLDS has a line for each row.
"""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC


def search(rows: Path, folds: Path, costs: str, gammas: str) -> None:
    x, y = load_svmlight_file(rows)
    x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
    names = [line.split()[1] for line in folds.read_text().splitlines()]
    split = PredefinedSplit(np.unique(names, return_inverse=True)[1])
    grid = {
        "C": [float(c) for c in costs.split(",")],
        "gamma": [float(gamma) for gamma in gammas.split(",")],
    }
    # Two caches of 250 MB equal Mercer's 500. Neither program refits the winner.
    peer = GridSearchCV(SVC(cache_size=250), grid, cv=split, n_jobs=2, refit=False)
    results = peer.fit(x, y).cv_results_
    points = zip(results["params"], results["mean_test_score"], strict=True)
    print(json.dumps([[point["C"], point["gamma"], mean] for point, mean in points]))


if __name__ == "__main__":
    search(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4])
