"""Python and the command share model files, and give the same scores from them."""

import json
import pickle
import re
import tempfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_svmlight_file

import mercer
from mercer.kernels import Mismatch, Spectrum
from support import DATA, GENOME, ROOT, VCF, command, dna, table, texts, write_fasta

# The command writes six digits.
DIGITS = {"rtol": 1e-5, "atol": 1e-6}


@pytest.fixture
def model(tmp_path):
    return tmp_path / "saved.model"


def test_sequences_both_ways(bound, model, tmp_path):
    X = dna("test", 10)[0]
    bound.save(model)
    written = table("predict", model, write_fasta(tmp_path / "new.fa", X))
    assert_allclose(bound.decision_function(X), written.score, **DIGITS)

    train = write_fasta(tmp_path / "train.fa", *dna("train", 150))
    command("train", train, "--label-from", "header", "--kernel", "gkm:l=7,k=5", "-o", model)
    loaded = mercer.SequenceSVC.load(model)
    assert_array_equal(loaded.decision_function(X), bound.decision_function(X))
    assert_array_equal(loaded.predict(X), bound.predict(X))
    assert (loaded.kernel, loaded.C, loaded.alphabet) == (bound.model_.kernel, 1, "dna")
    assert not hasattr(loaded, "support_")


def test_variants(bound, model):
    bound.save(model)
    written = table("variants", model, VCF, "--genome", GENOME, "--background", 200, "--seed", 3)
    assert_same_variants(bound.variant_scores(VCF, GENOME, background=200, seed=3), written)


def assert_same_variants(found, written):
    words = ["motif", "consensus", "match", "motif_change"]
    found, written = pd.DataFrame(found), written.drop(columns="model")
    assert len(found) > 0
    for name in words:
        assert_array_equal(*(own[name].astype(object).fillna("") for own in (found, written)))
    found, written = found.drop(columns=words), written.drop(columns=words)
    pd.testing.assert_frame_equal(found, written, check_dtype=False, **DIGITS)


def test_the_strongest_variants_with_their_motifs_and_logos(model, tmp_path):
    command("train", DATA / "peaks/suhw.bed", "--genome", GENOME, "--width", 200, "-o", model)
    known, ours, theirs = DATA / "peaks/insects.jaspar.gz", tmp_path / "a.svg", tmp_path / "b.svg"
    options = "--database", known, "--top", 3, "--logos", theirs
    written = table("variants", model, VCF, "--genome", GENOME, *options)
    found = mercer.Model.load(model).variant_scores(VCF, GENOME, database=known, top=3, logos=ours)
    assert_same_variants(found, written)
    assert set(found["match"]) == {"su(Hw)"}
    assert ours.read_text() == theirs.read_text()


def test_variants_of_each_class(model):
    X = dna("train", 30)[0]
    svc = mercer.SequenceSVC(kernel="spectrum:k=5").fit(X, np.arange(len(X)) % 3)
    svc.save(model)
    for top in (None, 2):
        options = () if top is None else ("--top", top)
        written = table("variants", model, VCF, "--genome", GENOME, *options)
        found = svc.variant_scores(VCF, GENOME, top=top)
        assert [f"{model}:{label}" for label in found.pop("label")] == list(written["model"])
        assert_same_variants(found, written)


def test_a_table_of_weights_scores_variants(bound, model, tmp_path):
    bound.save(model)
    command("weights", model, "--to", "deltasvm", "-o", weights := tmp_path / "weights.txt")
    published = pickle.loads(pickle.dumps(mercer.WeightTable(weights)))
    written = table("variants", weights, VCF, "--genome", GENOME)
    assert_same_variants(published.variant_scores(VCF, GENOME), written)
    spellings = [("chrD", 12921, "C", "CT"), ("chrD", 12922, "", "T"), ("chrD", 12922, "-", "T")]
    for scorer, column in ((published, "deltasvm"), (bound, "alt_score")):
        assert len(set(scorer.variant_scores(spellings, GENOME)[column])) == 1
    with pytest.raises(ValueError, match="WeightTable"):
        mercer.Model.load(weights)


def test_regression(model, tmp_path):
    X = dna("train", 20)[0]
    values = [one.upper().count("G") / 10 for one in X]
    fitted = mercer.SequenceSVR(kernel="spectrum:k=2", epsilon=0.05).fit(X, values)
    fitted.save(model)
    written = table("predict", model, write_fasta(tmp_path / "new.fa", X))
    assert_allclose(fitted.predict(X), written.value, **DIGITS)
    assert mercer.SequenceSVR.load(model).epsilon == 0.05
    with pytest.raises(ValueError, match="SVC cannot stand for"):
        mercer.SVC.load(model)


def test_text_with_options_and_probabilities(model, tmp_path):
    X, y = texts("train", 4)
    file = tmp_path / "train.jsonl"
    file.write_text(
        "".join(json.dumps({"text": a, "label": b}) + "\n" for a, b in zip(X, y, strict=True))
    )
    options = "--language english --ngrams 1-2 --min-df 2 --tf raw --no-idf --probability"
    command("train", file, *options.split(), "-o", model)
    written = table("predict", model, file, "--all-probabilities")
    svc = mercer.TextSVC(language="english", ngram_range=(1, 2), min_df=2, tf="raw", idf=False)
    for one in (svc.set_params(probability=True).fit(X, y), mercer.TextSVC.load(model)):
        assert_allclose(one.predict_proba(X), written[one.classes_], **DIGITS)
        assert_array_equal(one.predict(X), written.label)


def test_libsvm_rows_and_models(model, tmp_path):
    X, y = load_svmlight_file(DATA / "heart_scale")
    mercer.SVC().fit(X, y).save(model)
    written = table("predict", model, DATA / "heart_scale")
    command("convert", model, "--to", "libsvm", "-o", tmp_path / "libsvm")
    for one in (mercer.SVC.load(model), mercer.SVC.load(tmp_path / "libsvm")):
        assert_allclose(one.decision_function(X), written.score, **DIGITS)
        assert_array_equal(one.predict(X), written.label.astype(float))


@pytest.mark.filterwarnings("ignore::mercer.MercerWarning")
def test_a_table_with_categories_and_gaps(model):
    penguins = DATA / "penguins.csv"
    command("train", penguins, "--label-column", "species", "--multiclass", "ovr", "-o", model)
    written, frame = table("predict", model, penguins, "--all-scores"), pd.read_csv(penguins)
    loaded = mercer.Model.load(model)
    assert_allclose(
        loaded.decision_function(frame.iloc[:, ::-1]), written[loaded.classes], **DIGITS
    )
    with pytest.raises(ValueError, match="^the data frame has no column `island`"):
        loaded.predict(frame.drop(columns="island"))


@pytest.mark.filterwarnings("ignore::mercer.MercerWarning")
def test_a_frame_needs_no_file_and_its_errors_name_the_row(model, tmp_path, monkeypatch):
    command("train", DATA / "penguins.csv", "--label-column", "species", "-o", model)
    loaded, frame = mercer.Model.load(model), pd.read_csv(DATA / "penguins.csv")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert np.mean(loaded.predict(frame) == frame.species) > 0.95

    frame = frame.astype({"body_mass_g": object})
    frame.loc[7, "body_mass_g"] = "heavy"
    with pytest.raises(ValueError, match="^the data frame, row 8: `body_mass_g`"):
        loaded.predict(frame)


def test_the_report_is_the_commands(model, tmp_path):
    def figures(page):
        return re.findall(r"<svg.*?</svg>", page, re.DOTALL)

    X, y = load_svmlight_file(DATA / "heart_scale")
    mercer.SVC().fit(X, y).save(model)
    command("report", model, DATA / "heart_scale", "-o", tmp_path / "page.html")
    loaded = mercer.Model.load(model)
    page = loaded.report(X, y, title="<hearts>")
    assert figures(page) == figures((tmp_path / "page.html").read_text("utf-8"))
    assert len(figures(page)) > len(figures(loaded.report())) > 0
    assert "&lt;hearts&gt;" in page and "<hearts>" not in page and "⟦" not in page
    with pytest.raises(ValueError, match="both X and y"):
        loaded.report(X)


def test_errors_name_a_parameter_or_else_the_commands_option():
    with pytest.raises(ValueError, match="^`min_df` does not apply"):
        mercer.TextSVC(kernel="spectrum", min_df=2).fit(["red wine", "green tea"], [0, 1])
    with pytest.raises(ValueError, match="as the command's `--scale standard` does"):
        mercer.SVC(kernel="rbf:gamma=scale+linear").fit([[1e-200], [-1e-160]], [0, 1])


def test_a_data_frames_columns_are_found_by_name(model, tmp_path):
    frame = pd.read_csv(DATA / "penguins.csv").dropna()
    X = frame.select_dtypes("number")
    svr = mercer.SVR(C=100).fit(X, frame.species == "Adelie")
    svr.save(model)
    frame.iloc[:, ::-1].to_csv(tmp_path / "turned.csv", index=False)
    written = table("predict", model, tmp_path / "turned.csv")
    assert_allclose(svr.predict(X), written.value, **DIGITS)


def test_a_threshold_leaves_records_unassigned(model):
    file = DATA / "text/test.jsonl.gz"
    command("train", file, "--target-precision", 0.98, "-o", model)
    written = table("predict", model, DATA / "text/train.jsonl.gz").label[::5]
    found = mercer.Model.load(model).predict(texts("train", 5)[0])
    assert None in found
    assert [label or "unassigned" for label in found] == list(written)


@pytest.mark.parametrize(
    "y", [[3, 20], [1.0, -1.0], [True, False], ["007", "8"], ["é", ""]], ids=str
)
def test_labels_come_back_as_they_went(y, model):
    mercer.SVC().fit([[0], [1]], y).save(model)
    found = mercer.SVC.load(model).predict([[0], [1]]).tolist()
    assert [(one, type(one)) for one in found] == [(one, type(one)) for one in y]


def test_a_pickle_holds_the_files_bytes(bound, model):
    bound.model_.save(model)
    assert bound.dual_coef_.size and model.read_bytes() == bound.model_.to_bytes()
    pickled, X = pickle.dumps(bound), dna("test", 3)[0]
    assert model.read_bytes() in pickled and len(pickled) < model.stat().st_size + 1500
    again = pickle.loads(pickled)
    assert_array_equal(again.decision_function(X), bound.decision_function(X))
    assert_array_equal(again.support_, bound.support_)


def test_bad_files_raise_pythons_errors(bound, model):
    with pytest.raises(FileNotFoundError, match="saved.model"):
        mercer.Model.load(model)
    with pytest.raises(FileNotFoundError):
        bound.save(model / "below")
    with pytest.raises(ValueError, match="end the name in .model"):
        bound.save(model.with_suffix(".json"))
    content = bound.model_.to_bytes()
    for damaged in (content[:-9], np.roll(bytearray(content), 1).tobytes(), b""):
        with pytest.raises(ValueError):
            mercer.Model.from_bytes(damaged)


def test_a_loaded_model_has_its_parameters_and_takes_booleans(model):
    frame = pd.read_csv(DATA / "penguins.csv").dropna()
    X = pd.get_dummies(frame[["island", "sex"]])
    svc = mercer.SVC(kernel="poly", degree=2, gamma=0.25, C=3).fit(X, frame.species)
    svc.save(model)
    loaded = mercer.SVC.load(model)
    assert loaded.get_params() == svc.get_params()
    assert_array_equal(loaded.decision_function(X), svc.decision_function(X))


def penguins():
    return pd.read_csv(DATA / "penguins.csv").dropna(), "species"


@pytest.mark.parametrize(
    "estimator, data",
    [
        (
            mercer.TextSVC(language="english", ngram_range=(1, 3), class_weight="balanced"),
            lambda: texts("train", 8),
        ),
        (
            mercer.SequenceSVC(kernel=Spectrum(3) + Mismatch(4, weight=0.5), class_weight={1: 3}),
            lambda: dna("train", 20),
        ),
        (mercer.TableSVC(ignore_column=["island"], probability=True, random_state=4), penguins),
        (mercer.SVC(C=np.inf, break_ties=True), lambda: (np.eye(6), [0, 1, 2] * 2)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_loaded_estimator_keeps_every_parameter(estimator, data, model):
    X, y = data()
    estimator.fit(X, y).save(model)
    mercer.Model.load(model).save(model)
    loaded = estimator.load(model)
    assert repr(loaded.get_params()) == repr(estimator.get_params())
    assert_array_equal(loaded.fit(X, y).decision_function(X), estimator.decision_function(X))


def test_the_saved_estimator_opens_with_its_parameters():
    saved = ROOT / "crates/mercer-cli/tests/models"
    loaded = mercer.SequenceSVC.load(saved / "v1-estimator.model")
    assert (loaded.kernel.k, loaded.C, loaded.class_weight) == (3, 2, {7: 2})
    scores = loaded.decision_function(mercer.read_fasta(saved / "dna.fa").sequences[:3])
    assert_allclose(scores, pd.read_table(saved / "v1-estimator.tsv").score[:3], **DIGITS)


def test_a_model_of_the_command_is_fitted_again_alike(model, tmp_path):
    X, y = texts("train", 8)
    text = "--language english --no-stemming --char-ngrams none --min-df 2 --loss hinge --no-bias"
    cases = [
        (pd.DataFrame({"words": X, "y": y}), f"--text-column words {text} --class-weight {y[0]}=3"),
        (
            penguins()[0].rename(columns={"species": "y"}),
            "--task nu-svc --nu 0.2 --scale minmax --categorical-column year --multiclass ovr",
        ),
    ]
    for frame, options in cases:
        frame.to_csv(file := tmp_path / "table.csv", index=False)
        command("train", file, "--label-column", "y", *options.split(), "-o", model)
        expected = mercer.Model.load(model).decision_function(frame)
        again = mercer.TableSVC.load(model).fit(frame, "y")
        assert_allclose(again.decision_function(frame), expected, atol=1e-9)
