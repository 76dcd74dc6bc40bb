"""Support vector machines with fast string kernels.

`SVC`, `NuSVC`, `SVR`, `NuSVR` and `OneClassSVM` stand in for scikit-learn's. `SequenceSVC`,
`SequenceSVR`, `LineageSVC` and `TextSVC` take lists of strings. `Model` opens any file of the
`mercer` command. `mercer.kernels` has the kernels, and `mercer.distributed` spreads jobs over a Dask
cluster.

>>> import mercer
>>> X = ["TTGACTCATT", "CTGACTCAGG", "GGGCCCGGCC", "CCGGGGCGCG"]
>>> svc = mercer.SequenceSVC(kernel="spectrum:k=4").fit(X, ["bound", "bound", "free", "free"])
>>> svc.predict(["AATGAGTCAA"]).tolist()
['bound']
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._core import VERSION as __version__

_HOMES = {
    "SVC": "_vectors",
    "SVR": "_vectors",
    "Fasta": "_fasta",
    "Genome": "_variants",
    "LineageSVC": "_lineages",
    "MercerWarning": "_job",
    "Model": "_model",
    "Motif": "_motifs",
    "NuSVC": "_vectors",
    "NuSVR": "_vectors",
    "OneClassSVM": "_vectors",
    "Peaks": "_peaks",
    "SequenceSVC": "_strings",
    "SequenceSVR": "_strings",
    "TextSVC": "_strings",
    "WeightTable": "_variants",
    "draw_negatives": "_peaks",
    "read_fasta": "_fasta",
    "read_peaks": "_peaks",
    "shuffle_negatives": "_peaks",
}

__all__ = [
    "SVC",
    "SVR",
    "Fasta",
    "Genome",
    "LineageSVC",
    "MercerWarning",
    "Model",
    "Motif",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "Peaks",
    "SequenceSVC",
    "SequenceSVR",
    "TextSVC",
    "WeightTable",
    "__version__",
    "draw_negatives",
    "kernels",
    "read_fasta",
    "read_peaks",
    "shuffle_negatives",
]

if TYPE_CHECKING:
    from . import kernels
    from ._fasta import Fasta, read_fasta
    from ._job import MercerWarning
    from ._lineages import LineageSVC
    from ._model import Model
    from ._motifs import Motif
    from ._peaks import Peaks, draw_negatives, read_peaks, shuffle_negatives
    from ._strings import SequenceSVC, SequenceSVR, TextSVC
    from ._variants import Genome, WeightTable
    from ._vectors import SVC, SVR, NuSVC, NuSVR, OneClassSVM
else:
    # The command starts through this package, and must not wait a second for scikit-learn.
    def __getattr__(name: str) -> object:
        if name in ("distributed", "kernels"):
            return import_module(f".{name}", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return sorted(__all__)
