# mypy: disable-error-code="import-untyped,import-not-found"
"""The scikit-learn peer for documents.

Usage: sklearn_text.py JOB TRAIN TEST
       sklearn_text.py JOB TRAIN VECTORS CATEGORY

JOB is linear, linear-stems or rbf.
The first form times the whole job. The second fits one category on given vectors, the
training documents' and then others, and prints the others' scores.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from joblib import parallel_config
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import SVC, LinearSVC

import corpus


def stems() -> Callable[[str], list[str]]:
    """Words less stop words, through the Snowball stemmer in C, with a cache for all."""
    from Stemmer import Stemmer

    words = TfidfVectorizer(stop_words="english").build_analyzer()
    stemmer = Stemmer("english", 100_000)
    return lambda text: stemmer.stemWords(words(text))


def whole_job(job: str, train_file: Path, test_file: Path) -> None:
    start = time.perf_counter()
    train, test = corpus.read(train_file), corpus.read(test_file)
    analyzer = stems() if job.endswith("-stems") else "word"
    vectorizer = TfidfVectorizer(analyzer=analyzer, sublinear_tf=True)
    binarizer = MultiLabelBinarizer()
    x = vectorizer.fit_transform(document.text for document in train)
    y = binarizer.fit_transform(document.labels for document in train)
    machine = LinearSVC(tol=1e-3) if job != "rbf" else SVC(gamma=1, cache_size=250)
    # Both solvers release the interpreter's lock, and threads start sooner than processes.
    with parallel_config(backend="threading"):
        model = OneVsRestClassifier(machine, n_jobs=2).fit(x, y)
        new = vectorizer.transform(document.text for document in test)
        scores = model.decision_function(new)
    seconds = time.perf_counter() - start

    truth = binarizer.transform(document.labels for document in test)
    hits = sum(
        own[np.argsort(-score)[: own.sum()]].sum()
        for own, score in zip(truth.T, scores.T, strict=True)
    )
    print(json.dumps({"seconds": seconds, "break_even": hits / truth.sum()}))


def one_category(job: str, train_file: Path, vectors: Path, category: str) -> None:
    y = [category in document.labels for document in corpus.read(train_file)]
    x = load_svmlight_file(vectors, multilabel=True)[0]
    x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
    svc = SVC(kernel=job.removesuffix("-stems"), gamma=1, cache_size=500).fit(
        x[: len(y)], y
    )
    print(json.dumps(svc.decision_function(x[len(y) :]).tolist()))


if __name__ == "__main__":
    if len(sys.argv) == 4:
        whole_job(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
    else:
        one_category(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4])
