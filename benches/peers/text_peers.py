# mypy: disable-error-code="import-untyped,import-not-found"
"""The peers for documents of one class each. Prints the test accuracy and the seconds.

Usage: text_peers.py sklearn|fasttext TRAIN TEST
"""

import gzip
import json
import re
import sys
import tempfile
import time

Part = tuple[list[str], list[str]]


def read(path: str) -> Part:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [row["text"] for row in rows], [str(row["label"]) for row in rows]


def by_sklearn(train: Part, test: list[str]) -> list[str]:
    """LinearSVC on words, their pairs, and runs of 2 to 5 characters within words."""
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    pipeline = make_pipeline(make_union(words, runs), LinearSVC())
    return list(pipeline.fit(*train).predict(test))


def by_fasttext(train: Part, test: list[str]) -> list[str]:
    """With the settings that its tutorial ends at."""

    def tidy(text: str) -> str:
        return " ".join(re.sub(r"([.!?,'/()])", r" \1 ", text.lower()).split())

    classes = sorted(set(train[1]))
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        for text, label in zip(*train, strict=True):
            print(f"__label__{classes.index(label)} {tidy(text)}", file=file)
        file.flush()
        model = fasttext.train_supervised(
            file.name, lr=1.0, epoch=25, wordNgrams=2, thread=1, verbose=0
        )
    labels = model.predict([tidy(text) for text in test])[0]
    return [classes[int(own[0].removeprefix("__label__"))] for own in labels]


if __name__ == "__main__":
    if sys.argv[1] == "sklearn":
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_pipeline, make_union
        from sklearn.svm import LinearSVC
    else:
        import fasttext
    start = time.perf_counter()
    classify = by_sklearn if sys.argv[1] == "sklearn" else by_fasttext
    texts, truth = read(sys.argv[3])
    found = classify(read(sys.argv[2]), texts)
    accuracy = sum(a == b for a, b in zip(found, truth, strict=True)) / len(truth)
    print(json.dumps({"accuracy": accuracy, "seconds": time.perf_counter() - start}))
