"""Kernel objects against their definitions."""

from collections import Counter

import numpy as np
import pytest
import sklearn.svm
from numpy.testing import assert_allclose
from sklearn.metrics import pairwise
from sklearn.model_selection import GridSearchCV

import mercer
from mercer import kernels
from support import dna

X, y = dna("train", 12)
X = [sequence[:40].upper() for sequence in X]


def words(sequence, k):
    return Counter(sequence[at : at + k] for at in range(len(sequence) - k + 1))


def test_the_spectrum_counts_words():
    kernel = kernels.Spectrum(3, normalize=False, strands=1)
    matrix, names = kernel.features(X[:2])
    assert [
        dict(Counter(dict(zip(names, row, strict=True))) + Counter()) for row in matrix.toarray()
    ] == [words(one, 3) for one in X[:2]]
    new = kernel.features(X[2:], X[:2]).matrix
    assert new.toarray().tolist() == [[words(one, 3)[name] for name in names] for one in X[2:]]
    assert_allclose(kernel.gram(X[2:], X[:2]), (new @ matrix.T).toarray())


@pytest.mark.parametrize(
    "kernel",
    [
        kernels.Mismatch(4, 1),
        kernels.Gkm(5, 3, 2, filter="none"),
        kernels.WeightedDegree(3),
        kernels.GappyPair(2, 2),
        kernels.Spectrum(2) + kernels.Spectrum(3, weight=0.5) + kernels.Spectrum(4),
    ],
    ids=str,
)
def test_features_multiply_to_the_gram_matrix(kernel):
    matrix = kernel.features(X).matrix
    assert_allclose((matrix @ matrix.T).toarray(), kernel.gram(X), atol=1e-6)


def test_other_string_kernels():
    by_gaps = kernels.Subsequence(2, 0.5, normalize=False)
    assert_allclose(by_gaps.gram(["cat"], ["car", "cat"], alphabet="text"), [[2**-4, 9 * 2**-6]])
    best = kernels.Alignment(alignments="best", normalize=False)
    assert_allclose(best.gram(["HEAGAWGHEE"], ["PAWHEAE"], alphabet="protein"), [[17]])
    window = kernels.Window(2, score="matches", normalize=False, strands=1)
    assert_allclose(window.gram(["AC"], ["AG", "AC"], alphabet="dna"), [[0.5, 1]])
    with pytest.raises(ValueError, match="no explicit feature map"):
        kernels.RBF().features([[1.0], [2.0]])


def test_composition_compares_the_standardised_shares_of_letters():
    peptides = ["WWWK", "WKKKKK", "KWKW", "WKKWWWWW"]
    roots = np.sqrt([[one.count(letter) / len(one) for letter in "KW"] for one in peptides])
    expected = pairwise.rbf_kernel(roots / roots.std(axis=0), gamma=0.5 / 2)
    found = kernels.Composition(0.5).gram(peptides, alphabet="KW")
    assert_allclose(found / found[0, 0], expected, atol=1e-4)


@pytest.mark.parametrize(
    "kernel, definition",
    [
        (kernels.Linear(), pairwise.linear_kernel),
        (kernels.Polynomial(2, 0.5, 1), lambda a, b: (0.5 * a @ b.T + 1) ** 2),
        (kernels.RBF(0.3), lambda a, b: pairwise.rbf_kernel(a, b, 0.3)),
        (kernels.Laplacian(0.3), lambda a, b: pairwise.laplacian_kernel(a, b, 0.3)),
        (kernels.Chi2(0.3), lambda a, b: pairwise.chi2_kernel(a, b, 0.3)),
        (kernels.Sigmoid(0.3, 0.1), lambda a, b: np.tanh(0.3 * a @ b.T + 0.1)),
        (kernels.Diffusion(2), lambda a, b: np.exp(-(np.arccos(a**0.5 @ b.T**0.5) ** 2) / 2)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_vector_kernels(kernel, definition):
    a, b = np.split(np.random.default_rng(0).dirichlet(np.ones(4), 9), [5])
    assert_allclose(kernel.gram(a, b), definition(a, b), atol=1e-9)


def test_a_search_reaches_a_kernels_parameters_as_in_scikit_learns_own_svc():
    kernel = kernels.Spectrum() + kernels.Spectrum(1)
    grid = {"kernel__k1__k": [2, 4], "kernel__k2__weight": [0.1, 2.0]}
    found, expected = (
        GridSearchCV(svc(kernel=kernel, tol=1e-6), grid, scoring="roc_auc", cv=3).fit(X, y)
        for svc in (mercer.SequenceSVC, sklearn.svm.SVC)
    )
    scores = found.cv_results_["mean_test_score"]
    assert len(set(scores)) > 1
    assert_allclose(scores, expected.cv_results_["mean_test_score"])
    assert (
        f"spectrum:k={found.best_params_['kernel__k1__k']}," in found.best_estimator_.model_.kernel
    )


def test_new_records_are_read_in_the_alphabet_of_the_training_ones():
    peptides = ["MKVLAAGCATTG", "EEWFACGTACGT"]
    matrix, names = kernels.Spectrum().features(["GCATTGAC"], peptides)
    assert set(names[matrix.indices]) == {"GCA", "CAT", "ATT", "TTG"}


def test_a_string_kernel_in_a_stand_in():
    found, expected = (
        svm(kernel=kernels.Spectrum(3), tol=1e-6).fit(X[:16]).decision_function(X[16:])
        for svm in (mercer.OneClassSVM, sklearn.svm.OneClassSVM)
    )
    assert_allclose(found, expected, atol=1e-4)
    with pytest.raises(ValueError, match="mercer.kernels"):
        mercer.SequenceSVC().set_params(kernel__k=3)
