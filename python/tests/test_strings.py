"""Estimators on strings, and what they explain."""

import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

import mercer
from support import DATA, GENOME, VCF, dna, texts


def test_importances_add_up_and_mutagenesis_is_the_change_in_score(bound):
    X = [sequence.upper() for sequence in dna("test", 1)[0]]
    scores = bound.decision_function(X)
    observed = bound.importances(X)
    assert [one.shape for one in observed] == [(len(one), 4) for one in X]
    assert_allclose([one.sum() for one in observed], scores - bound.intercept_, atol=1e-5)
    is_there = np.array([[letter == own for own in bound.letters] for letter in X[0]])
    assert_allclose(bound.importances(X, "hypothetical")[0] * is_there, observed[0], atol=1e-6)
    edited = [X[0][:20] + letter + X[0][21:] for letter in bound.letters]
    changes = bound.decision_function(edited) - scores[0]
    assert_allclose(bound.importances(X, "ism")[0][20], changes, atol=1e-5)
    assert_allclose(bound.importances(X, label=0)[0], -observed[0])
    assert_allclose(bound.pair_scores([X[0]] * 4, edited)["delta_score"], changes, atol=1e-5)


def test_a_words_weight_is_its_score(bound):
    words, weights = bound.word_weights()
    assert len(words) == 4**7 // 2
    assert_allclose(bound.decision_function(words[::500]), weights[::500], atol=1e-5)


def test_a_positional_sum_tells_what_counts_where():
    letters = np.random.default_rng(0).choice(list("ACGT"), (200, 30))
    letters[:100, 10:14] = list("TATA")
    X = list(map("".join, letters))
    svc = mercer.SequenceSVC(kernel="gkm:l=6,k=4+degree:d=3").fit(X, np.arange(200) < 100)
    weights = svc.position_weights()
    assert sorted(np.argsort(weights.max(axis=1))[-4:]) == [10, 11, 12, 13]
    assert [svc.letters[at] for at in weights[10:14].argmax(axis=1)] == list("TATA")
    sums = [one.sum() for one in svc.importances(X[:3])]
    assert_allclose(sums, svc.decision_function(X[:3]) - svc.intercept_, atol=1e-5)
    with pytest.raises(ValueError, match="position by position"):
        svc.word_weights()


def test_a_planted_motif_is_found():
    letters = np.random.default_rng(0).choice(list("ACGT"), (200, 50))
    letters[:100, 20:29] = list("GGTGACTCA")
    svc = mercer.SequenceSVC(kernel="spectrum:k=6")
    motif = svc.fit(list(map("".join, letters)), np.arange(200) < 100).motifs()[0]
    best = "".join(svc.letters[at] for at in motif.probabilities.argmax(axis=1))
    assert "TGACTCA" in best or "TGAGTCA" in best
    assert_allclose(motif.probabilities.sum(axis=1), 1)
    assert 0 < motif.e_value < 0.01


def test_motifs_are_named_and_counted_and_their_sites_are_found():
    svc = mercer.SequenceSVC(kernel="gkm:l=8,k=6").fit(*dna("train", 500))
    database, (X, y) = DATA / "peaks/insects.jaspar.gz", dna("test", 100)
    assert svc.motifs()[0].name is None
    motif = svc.motifs(X, y, database=database)[0]
    assert (motif.name, motif.matches[0].id) == ("su(Hw)", "MA0533.1")
    assert motif.counted_in == "held-out records"
    assert "su(Hw)" in svc.model_.report(database=database)

    sites = pd.DataFrame(svc.sites(X, database=database, top=1))
    assert set(sites["name"]) == {"su(Hw)"} and set(sites["label"]) == {1}
    has_site = np.isin(np.arange(len(X)), sites["record"])
    assert motif.positive_share == pytest.approx(has_site[np.array(y) == 1].mean())
    importances = svc.importances(X)
    sums = [importances[row.record][row.start : row.end].sum() for row in sites.itertuples()]
    assert_allclose(sites["importance"], sums, atol=1e-6)


def test_noise_has_no_motif():
    svc = mercer.SequenceSVC(kernel="spectrum:k=6")
    svc.fit(random_dna(200, 50, 0), np.arange(200) < 100)
    with pytest.warns(mercer.MercerWarning, match="no motifs"):
        assert svc.motifs() == []


def test_variants_from_rows_equal_those_from_the_file(bound):
    genome = mercer.Genome(GENOME)
    expected = pd.DataFrame(bound.variant_scores(VCF, genome, background=0))
    rows = expected[["chrom", "pos", "ref", "alt"]]
    for given in (expected.rename(columns=str.upper), rows.to_numpy().tolist()):
        found = bound.variant_scores(given, genome, background=0)
        assert_array_equal(found["delta_score"], expected["delta_score"])
    assert len(bound.variant_scores([], genome, background=0)["pos"]) == 0
    with pytest.raises(ValueError, match="REF"):
        bound.variant_scores(
            [(rows.chrom[0], rows.pos[0], "ACGTACGTAC", "A")], genome, background=0
        )


def test_any_container_of_strings_will_do(bound):
    X = dna("test", 2)[0]
    forms = [np.array(X), np.array(X, "S"), pd.Series(X), pd.DataFrame({"s": X}), iter(X)]
    for form in forms:
        assert_array_equal(bound.decision_function(form), bound.decision_function(X))
    assert bound.predict([]).shape == (0,)
    with pytest.raises(TypeError, match="not a str"):
        bound.predict(X[0])
    for unordered in (set(X), dict.fromkeys(X)):
        with pytest.raises(TypeError, match="must be a list"):
            bound.predict(unordered)
    with pytest.raises(UnicodeError):
        bound.predict(["\udce9"])
    with pytest.raises(TypeError, match=r"X\[1\] is of type float"):
        bound.predict([X[0], np.nan])
    with pytest.raises(ValueError, match="no column that plainly holds"):
        bound.predict(pd.DataFrame({"a": X, "b": X}))


def test_doubts_are_warnings_in_pythons_terms(bound):
    with pytest.warns(mercer.MercerWarning, match="1 record") as heard:
        bound.predict(["ACGT" * 20 + "N" + "ACGT" * 20])
    assert heard[0].filename == __file__
    with pytest.warns(mercer.MercerWarning), pytest.raises(ValueError, match="and `alphabet`"):
        mercer.SequenceSVC(kernel="gkm").fit(["ACGT", "GGCA"], [0, 1])


def test_several_labels_are_one_problem_each():
    X, y = texts("train", 6)
    sets = [
        {label, "long"} if len(text) > 300 else {label} for text, label in zip(X, y, strict=True)
    ]
    Y = MultiLabelBinarizer().fit_transform(sets)
    # The rich recipe weighs terms by all the labels together.
    plain = {"recipe": "plain", "C": 1, "tol": 1e-6}
    all_at_once = mercer.TextSVC(**plain).fit(X, Y)
    for column in (0, -1):
        alone = mercer.TextSVC(**plain).fit(X, Y[:, column]).decision_function(X)
        assert_allclose(all_at_once.decision_function(X)[:, column], alone, atol=1e-4)
    assert_array_equal(all_at_once.predict(X), all_at_once.decision_function(X) > 0)


def test_term_weights():
    X = ["red wine", "dry wine", "green tea", "mint tea"]
    svc = mercer.TextSVC(recipe="plain").fit(X, list("wwtt"))
    terms, weights = svc.term_weights()
    assert_allclose(svc.decision_function(terms), weights + svc.intercept_, atol=1e-6)
    assert weights[list(terms).index("wine")] > 0 > weights[list(terms).index("tea")]
    with pytest.raises(ValueError, match="label must be one of"):
        svc.term_weights(label="x")


def test_fasta_as_people_save_it(tmp_path):
    expected = mercer.Fasta(["a", "b"], ["first one", ""], ["ACGTac", "GG"])
    text = ">a first one\nACGT\nac\n\n>b\nGG"
    forms = [text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16")]
    for content in [*forms, gzip.compress(forms[0])]:
        (tmp_path / "x").write_bytes(content)
        assert mercer.read_fasta(tmp_path / "x") == expected
    with pytest.raises(FileNotFoundError, match="missing.fa"):
        mercer.read_fasta(tmp_path / "missing.fa")
    with pytest.raises(ValueError, match="penguins.csv"):
        mercer.read_fasta(DATA / "penguins.csv")


def random_dna(count, length, seed):
    return [
        "".join(row) for row in np.random.default_rng(seed).choice(list("ACGT"), (count, length))
    ]


def test_a_rare_class_is_found_unless_the_problem_is_given():
    def planted(count, seed):
        y = np.arange(count) % 20 == 0
        X = random_dna(count, 80, seed)
        return ["TGACTCA" + one[7:] if has else one for one, has in zip(X, y, strict=True)], y

    (X, y), (new, truth) = planted(600, 0), planted(2000, 1)
    svc = mercer.SequenceSVC(kernel="spectrum:k=6").fit(X, y)
    assert f1_score(truth, svc.predict(new)) > 0.6
    assert_array_equal(svc.predict(new), svc.decision_function(new) > 0)
    for given in ({"C": 1}, {"class_weight": {True: 1}}):
        plain = mercer.SequenceSVC(kernel="spectrum:k=6", **given).fit(X, y)
        assert f1_score(truth, plain.predict(new)) < 0.2


def test_regression_gives_one_answer_in_any_unit():
    X = random_dna(100, 30, 0)
    y = np.array([one.count("GC") for one in X], float)
    svr = mercer.SequenceSVR(kernel="spectrum:k=2")
    expected = svr.fit(X, y).predict(X)
    assert svr.score(X, y) > 0.7
    for unit in (1e-6, 1e6):
        assert_allclose(svr.fit(X, y * unit).predict(X) / unit, expected, atol=0.01)


def test_balanced_counts_a_weight_as_copies():
    X, y = random_dna(40, 20, 0), np.arange(40) % 2
    svc = mercer.SequenceSVC(kernel="spectrum:k=2", class_weight="balanced", tol=1e-7)
    expected = svc.fit(X + X[1::2] * 3, [*y, *[1] * 60]).decision_function(X)
    assert_allclose(svc.fit(X, y, 1 + 3 * y).decision_function(X), expected, atol=1e-5)
    assert_allclose(svc.class_weight_, [2.5, 0.625])


def test_the_default_for_dna_learns_that_position_matters():
    def planted(seed):
        letters = np.random.default_rng(seed).choice(list("ACGT"), (300, 40))
        letters[:150, 5:10] = letters[150:, 25:30] = list("GGTAC")
        return list(map("".join, letters)), np.arange(300) < 150

    svc = mercer.SequenceSVC().fit(*planted(0))
    assert "degree" in svc.model_.kernel
    assert svc.score(*planted(1)) > 0.95
    assert mercer.SequenceSVC(kernel="gkm").fit(*planted(0)).score(*planted(1)) < 0.9


def test_the_default_for_proteins_aligns_them():
    svc = mercer.SequenceSVC().fit(
        ["MKVLWEEHRF", "MKVIWEDHRF", "PPGSNQTYCC", "PAGSNQSYCC"], [*"aabb"]
    )
    assert svc.model_.kernel.startswith("alignment")
    assert svc.predict(["GGMKVLWDEHKF", "PGSNETYC"]).tolist() == ["a", "b"]
