"""Prints the ROC and ROC50 of scikit-learn's SVC for each task on one Gram matrix.

The arguments are the matrix, and a JSON list of tasks. A task has the side and the
label of each record, or null.
"""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC


def figures(gram: np.ndarray, roles: list[tuple[str, int] | None]) -> list[float]:
    labels = np.array([bool(role and role[1]) for role in roles])
    train, test = (
        np.flatnonzero([bool(role and role[0] == side) for role in roles])
        for side in ("train", "test")
    )
    svm = SVC(C=10, kernel="precomputed").fit(gram[train][:, train], labels[train])
    scores = svm.dual_coef_[0] @ gram[train[svm.support_]][:, test]
    ranked = labels[test][np.argsort(-scores)]
    roc50 = ranked.cumsum()[~ranked][:50].mean() / ranked.sum()
    return [roc_auc_score(labels[test], scores), roc50]


if __name__ == "__main__":
    matrix, tasks = np.load(sys.argv[1]), json.loads(Path(sys.argv[2]).read_text())
    print(json.dumps([figures(matrix, roles) for roles in tasks]))
