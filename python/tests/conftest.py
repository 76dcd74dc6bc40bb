import pytest

import mercer
from support import dna


@pytest.fixture(scope="session")
def bound():
    """A model of the bundled binding sites, with words that are quick in any build."""
    return mercer.SequenceSVC(kernel="gkm:l=7,k=5").fit(*dna("train", 150))
