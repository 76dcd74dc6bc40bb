"""A data frame of any kind gives what the command gives for its file."""

import html
import json
import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import mercer
from support import DATA, GENOME, command, dna, table, texts

pytestmark = pytest.mark.filterwarnings("ignore::mercer.MercerWarning")
DIGITS = {"rtol": 1e-5, "atol": 1e-6}
PENGUINS = DATA / "penguins.csv"
KINDS = {
    "pandas": lambda frame: frame,
    "nullable": lambda frame: frame.convert_dtypes(),
    "polars": pl.from_pandas,
    "arrow": lambda frame: pa.table(frame.reset_index(drop=True)),
    "batch": lambda frame: pa.record_batch(frame.reset_index(drop=True)),
}
each_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


@pytest.fixture
def penguins():
    return pd.read_csv(PENGUINS)


@pytest.fixture
def model(tmp_path):
    return tmp_path / "saved.model"


def saved(frame, folder):
    frame.to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


def plots(page):
    return re.findall(r"<svg.*?</svg>", page, re.DOTALL)


@each_kind
def test_categories_gaps_and_missing_labels(kind, penguins, model):
    command("train", PENGUINS, "--label-column", "sex", "-o", model)
    written = table("predict", model, PENGUINS)
    with pytest.warns(mercer.MercerWarning, match="11 of the 344 records"):
        svc = mercer.TableSVC().fit(kind(penguins), "sex")
    turned = kind(penguins.drop(columns="sex").iloc[:, ::-1])
    assert_allclose(svc.decision_function(turned), written.score, **DIGITS)
    assert_array_equal(svc.predict(turned), written.label)
    apart = mercer.TableSVC().fit(turned, kind(penguins)["sex"])
    assert_allclose(apart.decision_function(kind(penguins)), written.score, atol=5e-3)

    svc.save(model)
    figures = json.loads(command("eval", model, PENGUINS, "--json"))
    assert svc.evaluate(kind(penguins), "sex") == figures
    assert svc.score(kind(penguins), "sex") == pytest.approx(figures["accuracy"])


@each_kind
def test_every_model_finds_its_columns_by_name(kind, penguins, model):
    known = penguins.dropna()
    X = known.select_dtypes("number").apply(lambda own: (own - own.mean()) / own.std())
    for estimator in (mercer.SVC(), mercer.LinearSVC()):
        expected = estimator.fit(X, known.species).predict(X)
        estimator.save(model)
        for one in (estimator, type(estimator).load(model), mercer.Model.load(model)):
            assert_array_equal(one.predict(kind(X.iloc[:, ::-1].assign(more="a"))), expected)
            with pytest.raises(ValueError, match="body_mass_g"):
                one.predict(kind(X.rename(columns={"body_mass_g": "weight"})))


@each_kind
def test_text_and_sequences_in_a_frame(kind, model, tmp_path):
    for name, (X, y) in {"body": texts("train", 8), "sequence": dna("train", 25)}.items():
        frame = pd.DataFrame({"id": [f"r{at}" for at in range(len(X))], name: X, "outcome": y})
        file = saved(frame, tmp_path)
        command("train", file, "--label-column", "outcome", "-o", model)
        written = table("predict", model, file)
        for one in (mercer.TableSVC().fit(kind(frame), "outcome"), mercer.Model.load(model)):
            scores = one.decision_function(kind(frame.iloc[:, ::-1]))
            assert_allclose(scores.reshape(len(X), -1).max(axis=1), written.score, **DIGITS)
            assert_array_equal(one.decision_function(kind(frame[[name]])), scores)


@each_kind
def test_numbers_text_and_sequences_together(kind, model, tmp_path):
    random = np.random.default_rng(0)
    signs, letters = random.random((3, 240)) < 0.5, random.choice([*"ACGT"], (240, 30))
    letters[signs[0], 8:20] = [*"TGACTCAGGTCA"]
    words = random.choice(["red", "green", "tall", "flat", "old", "new", "dry", "wet"], (240, 9))
    words[signs[1], 4] = "bad"
    frame = pd.DataFrame(
        {
            "guide": [*map("".join, letters)],
            "note": [*map(" ".join, words)],
            "dose": signs[2] + random.normal(0, 0.1, 240),
            "plate": pd.Categorical(random.choice([*"123"], 240)),
            "y": signs.sum(axis=0) >= 2,
        }
    )
    frame.loc[5, ["note", "dose"]] = None
    train, new = frame[:160], frame[160:]
    svc = mercer.TableSVC().fit(kind(train), "y")
    assert svc.score(kind(new), "y") > 0.9
    assert {*svc.term_weights()[0][:3]} == {"guide", "note", "dose"}
    svc.save(model)
    written = table("predict", model, saved(new, tmp_path))
    found = mercer.TableSVC.load(model).decision_function(kind(new.iloc[:, ::-1]))
    assert_allclose(found, written.score, **DIGITS)


def test_regression_on_several_columns_and_one_class(penguins, model, tmp_path):
    frame, names = penguins.dropna(), ["body_mass_g", "bill_depth_mm"]
    file, columns = saved(frame, tmp_path), [f"--label-column={name}" for name in names]
    command("train", file, *columns, "--task", "svr", "-o", model)
    found = mercer.TableSVR().fit(pa.table(frame.reset_index(drop=True)), names).predict(frame)
    assert_allclose(found, table("predict", model, file)[names], **DIGITS)
    command("train", file, "--task", "one-class", "--nu", 0.1, "-o", model)
    found = mercer.TableOneClassSVM(nu=0.1).fit(frame).predict(frame)
    assert_array_equal(found == 1, table("predict", model, file).label == "inlier")


def test_several_labels_from_columns(penguins):
    frame = penguins.dropna()
    y = pd.DataFrame({"male": frame.sex == "male", "gentoo": frame.species == "Gentoo"})
    frame = pd.concat([frame.select_dtypes("number"), y], axis=1)
    svc = mercer.TableSVC().fit(pl.from_pandas(frame), ["male", "gentoo"])
    assert svc.classes_.tolist() == ["male", "gentoo"]
    right = svc.predict(frame.drop(columns=["male", "gentoo"])) == y
    assert 0.85 < right.male.mean() < 1 == right.gentoo.mean()
    assert svc.evaluate(frame, ["gentoo", "male"]) == svc.evaluate(frame, y.to_numpy())


@each_kind
def test_several_labels_from_a_column_of_lists(kind, model, tmp_path):
    X, y = texts("train", 8)
    tags = [[label, "long"][: 1 + (len(text) > 300)] for text, label in zip(X, y, strict=True)]
    frame = pd.DataFrame({"text": X, "tags": tags})
    frame.to_json(file := tmp_path / "rows.jsonl", orient="records", lines=True)
    command("train", file, "-o", model)
    svc, written = mercer.TableSVC().fit(kind(frame), "tags"), mercer.Model.load(model)
    assert svc.classes_.tolist() == written.classes.tolist()
    assert_allclose(svc.decision_function(kind(frame)), written.decision_function(X), atol=1e-9)
    assert svc.evaluate(kind(frame[:3]), "tags") == written.evaluate(frame[:3], "tags")
    assert svc.evaluate(kind(frame[:3]), "tags")["micro_f1"] == 1


def test_the_types_of_columns(tmp_path, model):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "category": pd.Categorical(random.choice([10, 20, 30], 80)),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(900, size=80), "D"),
            "wait": pd.to_timedelta(random.integers(900, size=80), "s"),
            "flag": random.random(80) < 0.5,
            "vector": [[0.0, 1.0]] * 80,
            "weight": random.random(80),
        }
    )
    y = np.where((frame.category == 20) ^ frame.flag, "NA", "EU")
    with pytest.raises(TypeError, match="'vector' holds lists"):
        mercer.TableSVC().fit(frame, y)
    svc = mercer.TableSVC(ignore_column="vector").fit(frame, y, sample_weight="weight")
    assert svc.classes_.tolist() == ["EU", "NA"]

    plain = frame.drop(columns=["vector", "weight"]).assign(wait=frame.wait.dt.seconds, y=y)
    file, weights = saved(plain, tmp_path), tmp_path / "weights.csv"
    frame.weight.set_axis(range(1, 81)).to_csv(weights, header=False)
    options = "--label-column y --keep-label NA --categorical-column category --sample-weights"
    command("train", file, *options.split(), weights, "-o", model)
    assert_allclose(svc.decision_function(frame), table("predict", model, file).score, **DIGITS)


def test_an_array_is_standardised_and_scikit_learns_tools_take_a_frame(penguins):
    X, y = load_wine(return_X_y=True)
    expected = make_pipeline(StandardScaler(), SVC()).fit(X[::2], y[::2]).predict(X[1::2])
    assert_array_equal(mercer.TableSVC().fit(X[::2], y[::2]).predict(X[1::2]), expected)
    X = pl.from_pandas(penguins.drop(columns="species"))
    assert cross_val_score(mercer.TableSVC(), X, penguins.species, cv=3).min() > 0.9


def test_mistakes_are_named(penguins):
    with pytest.raises(ValueError, match="y names the column 'kind', which is not"):
        mercer.TableSVC().fit(penguins, "kind")
    with pytest.raises(ValueError, match="no column `notes` for `text_column`"):
        mercer.TableSVC(text_column="notes").fit(penguins, "species")
    with pytest.raises(TypeError, match="in memory, not a LazyFrame"):
        mercer.TableSVC().fit(pl.from_pandas(penguins).lazy(), "species")
    with pytest.raises(ValueError, match="344 and 3"):
        mercer.TableSVC().fit(penguins, [0, 1, 0])
    with pytest.raises(ValueError, match="TableSVC"):
        mercer.SVC().fit(penguins, penguins.species)
    with pytest.raises(ValueError, match="TableSVC"):
        mercer.TextSVC().fit(pl.from_pandas(penguins), penguins.species)


def test_biopythons_sequences(bound):
    X, y = dna("test", 10)
    records = [SeqRecord(Seq(one), id="a") for one in X]
    forms = [records, iter(records), [*map(MutableSeq, X)], pd.Series([*map(Seq, X)])]
    for form in [*forms, pl.Series(X), pa.chunked_array([X]), pl.DataFrame({"any": X})]:
        assert_array_equal(bound.decision_function(form), bound.decision_function(X))
    for lone in (records[0], records[0].seq):
        with pytest.raises(TypeError, match="must be a list"):
            bound.predict(lone)
    frame = pd.DataFrame({"sequence": pd.Series([*map(Seq, X)]), "y": y})
    found = mercer.TableSVC(kernel="spectrum").fit(frame, "y").decision_function(frame)
    assert_array_equal(found, mercer.SequenceSVC(kernel="spectrum").fit(X, y).decision_function(X))


@each_kind
def test_variants_in_a_frame(kind, bound):
    row = ("chrD", 12921, "C", "A")
    frame = kind(pd.DataFrame([row], columns=["CHROM", "POS", "REF", "ALT"]))
    found, expected = (bound.variant_scores(own, GENOME, background=0) for own in (frame, [row]))
    assert found["delta_score"].tolist() == expected["delta_score"].tolist()


def test_cv_is_the_commands(penguins, tmp_path):
    page, rows = tmp_path / "page.html", tmp_path / "rows.csv"
    options = "--label-column sex --groups year --repeats 2 --seed 3 --probability --json"
    text = command("cv", PENGUINS, *options.split(), "--report", page, "--predictions", rows)
    svc, frame = mercer.TableSVC(probability=True), pl.from_pandas(penguins)
    found = mercer.cv(svc, frame, "sex", groups="year", repeats=2, seed=3)
    assert found.figures == json.loads(text)
    assert (found.metric, found.score) == ("auroc", found.figures["auroc"])
    ours, theirs = pd.DataFrame(found.predictions), pd.read_csv(rows)
    assert_array_equal(ours[["record", "fold", "repeat"]] + 1, theirs[["id", "fold", "repeat"]])
    assert_array_equal(ours.label, theirs.label)
    assert_allclose(ours[["score", "probability"]], theirs[["score", "probability"]], **DIGITS)
    assert plots(found.report) == plots(page.read_text("utf-8")) != []
    apart = mercer.cv(svc, frame.drop("year"), "sex", groups=frame["year"], repeats=2, seed=3)
    assert apart.figures == found.figures


def test_cv_on_given_folds_is_scikit_learns():
    X, y = load_wine(return_X_y=True)
    folds, plain = np.arange(len(y)) % 3, {"C": 3, "tol": 1e-6, "gamma": 1e-5}
    found = mercer.cv(mercer.SVR(**plain), X, y, folds=folds).predictions
    expected = cross_val_predict(mercer.SVR(**plain), X, y, cv=PredefinedSplit(folds))
    assert_allclose(found["value"], expected, atol=1e-4)
    assert_array_equal(found["fold"], folds)
    with pytest.raises(TypeError, match="folds must be"):
        mercer.cv(mercer.SVR(), X, y, folds=PredefinedSplit(folds))


def test_tune_is_the_commands(penguins, model):
    options = "--label-column sex --kernel rbf --kernel linear --grid C=0.1..10 --nested --json"
    written = json.loads(command("tune", PENGUINS, *options.split(), "-o", model))
    search = {"kernels": ["rbf", mercer.kernels.Linear()], "grid": {"C": "0.1..10"}, "nested": True}
    found = pickle.loads(pickle.dumps(mercer.tune(mercer.TableSVC(), penguins, "sex", **search)))
    assert found.trials == written["trials"] and found.figures == written["nested"]
    assert found.best_params["C"] == written["best"]["c"]
    scores = table("predict", model, PENGUINS).score
    assert_allclose(found.best_estimator.decision_function(penguins), scores, **DIGITS)
    with pytest.raises(TypeError, match="GridSearchCV"):
        mercer.tune(mercer.SVC(), penguins, "sex")


def test_tune_takes_sequences():
    svc = mercer.SequenceSVC(kernel="spectrum", C=1)
    found = mercer.tune(svc, *dna("train", 100), grid={"k": [1, 7]}, folds=3)
    assert found.best_params == {"kernel": "spectrum:k=7"} and len(found.trials) == 2


def test_a_notebook_shows_the_report(penguins, model, tmp_path):
    svc = mercer.TableSVC().fit(penguins, "species")
    svc.save(model)
    command("report", model, PENGUINS, "-o", tmp_path / "theirs.html")
    report = svc.report(penguins, "species")
    assert plots(report) == plots((tmp_path / "theirs.html").read_text("utf-8")) != []
    assert html.unescape(re.search('srcdoc="([^"]*)"', report._repr_html_())[1]) == report
    report.save(tmp_path / "ours.html")
    assert (tmp_path / "ours.html").read_text("utf-8") == report and len(repr(report)) < 80
