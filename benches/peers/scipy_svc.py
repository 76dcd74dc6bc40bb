# mypy: disable-error-code="import-untyped,import-not-found"
"""The SciPy peer: the normalised mismatch (5,1) kernel, and scikit-learn's SVC.

Usage: scipy_svc.py train|predict FASTA MODEL

Listing each word's 96 neighbours would be the plain way, and a slow one. Two words at
Hamming distance 0, 1 and 2 share 96, 20 and 2 neighbours, which is the sum of
exact-match kernels with no, one and two positions blanked, weighted 16, 12 and 2. That
takes 16 entries a word. Only half of the symmetric Gram matrix is multiplied out.
"""

import json
import sys
import time
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.svm import SVC

import fasta

LETTERS = b"ACDEFGHIKLMNPQRSTVWY"
K = 5
WEIGHTS = (16, 12, 2)
BLOCK_ROWS = 512


def features(sequences: list[str]) -> sparse.csr_array:
    """Rows of unit length. Words with a letter outside the 20 are left out."""
    codes = np.full(256, -1, dtype=np.int32)
    codes[list(LETTERS)] = np.arange(len(LETTERS))
    text = np.frombuffer(" ".join(sequences).upper().encode(), dtype=np.uint8)
    words = np.lib.stride_tricks.sliding_window_view(codes[text], K)
    valid = (words >= 0).all(axis=1)
    rows = np.cumsum(text == ord(" "), dtype=np.int32)[: len(words)][valid]
    words = words[valid]
    blocks = []
    for blanks, weight in enumerate(WEIGHTS):
        values = np.full(len(words), np.sqrt(weight))
        places = len(LETTERS) ** np.arange(K - blanks, dtype=np.int32)
        shape = (len(sequences), len(LETTERS) ** (K - blanks))
        for kept in combinations(range(K), K - blanks):
            columns = words[:, kept] @ places
            blocks.append(sparse.csr_array((values, (rows, columns)), shape=shape))
    x = sparse.hstack(blocks, format="csr")
    x.data /= np.repeat(np.sqrt(x.power(2).sum(axis=1)), np.diff(x.indptr))
    return x


def gram(x: sparse.csr_array) -> NDArray[np.float64]:
    size = x.shape[0]
    result = np.empty((size, size))
    for start in range(0, size, BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        block = (x[start:] @ x[rows].T).toarray()
        result[start:, rows] = block
        result[rows, start:] = block.T
    return result


def train(records: list[fasta.Record], model: Path) -> None:
    start = time.perf_counter()
    sequences = list(fasta.sequences(records))
    matrix = gram(features(sequences))
    labels = [record.label == "1" for record in records]
    svc = SVC(kernel="precomputed", C=1, tol=1e-3, cache_size=500).fit(matrix, labels)
    seconds = time.perf_counter() - start
    beta, support = svc.dual_coef_[0], svc.support_
    objective = beta @ matrix[np.ix_(support, support)] @ beta / 2 - abs(beta).sum()
    kept = "\n".join(sequences[i] for i in support)
    np.savez(model, beta=beta, bias=svc.intercept_[0], support=kept)
    print(json.dumps({"objective": objective, "seconds": seconds}))


def predict(records: list[fasta.Record], model: Path) -> None:
    saved = np.load(model)
    weights = features(str(saved["support"]).split("\n")).T @ saved["beta"]
    scores = features(list(fasta.sequences(records))) @ weights + saved["bias"]
    print(json.dumps(scores.tolist()))


if __name__ == "__main__":
    action = {"train": train, "predict": predict}[sys.argv[1]]
    action(list(fasta.read(Path(sys.argv[2]))), Path(sys.argv[3]))
