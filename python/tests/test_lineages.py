"""`LineageSVC` gives what the command gives."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import mercer
from support import DATA, command

PRIMERS = "GTGYCAGCMGCCGCGGTAA,GGACTACNVGGGTWTCTAAT"
GENES, READS = DATA / "16s/reference.fa.gz", DATA / "16s/reads.fa.gz"


@pytest.mark.filterwarnings("ignore:the primers cannot cut")
def test_it_assigns_and_evaluates_as_the_command_does(tmp_path: Path) -> None:
    genes, reads, path = mercer.read_fasta(GENES), mercer.read_fasta(READS), tmp_path / "m"
    fitted = clone(mercer.LineageSVC(primers=PRIMERS)).fit(genes.sequences, genes.descriptions)
    command("train", GENES, "--lineage", "--primers", PRIMERS, "-o", path)
    rows = [row.split("\t") for row in command("predict", path, READS).splitlines()[1:]]
    for svc in (fitted, pickle.loads(pickle.dumps(fitted)), mercer.LineageSVC.load(path)):
        labels, confidences = svc.assign(reads.sequences)
        assert labels.tolist() == [row[1] for row in rows]
        np.testing.assert_allclose(confidences, [float(row[2]) for row in rows], atol=1e-4)
    assert mercer.Model.load(path).predict([reads.sequences[0], "AC" * 99]).tolist() == [
        rows[0][1],
        None,
    ]

    ranks = json.loads(command("eval", path, READS, "--confidence", "0.9", "--json"))["ranks"]
    fitted.set_params(confidence=0.9)
    assert fitted.evaluate(reads.sequences, reads.descriptions) == ranks
    assert fitted.score(reads.sequences, reads.descriptions) == ranks["genus"]["right"]
    assert "Each rank" in fitted.model_.report(reads.sequences, reads.descriptions)
    with pytest.raises(ValueError, match="cannot stand for"):
        mercer.SequenceSVC.load(path)


@pytest.mark.filterwarnings("ignore::mercer.MercerWarning")
def test_it_is_cross_validated_as_by_the_command() -> None:
    genes, svc = mercer.read_fasta(GENES), mercer.LineageSVC(primers=PRIMERS)
    found = mercer.cv(svc, genes.sequences, genes.descriptions, folds=2)
    written = command("cv", GENES, "--lineage", "--primers", PRIMERS, "--folds", 2, "--json")
    assert found.figures["ranks"] == json.loads(written)["ranks"]


def test_a_record_without_a_lineage_is_named() -> None:
    with pytest.raises(ValueError, match="`2` has no name at any rank"):
        mercer.LineageSVC().fit(["ACGTACGTAC", "TTGACTGACA"], ["A;B", "Unassigned"])
