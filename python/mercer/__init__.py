"""Support vector machines with fast string kernels.

`TableSVC`, `TableSVR` and `TableOneClassSVM` take data frames, and `SequenceSVC`, `SequenceSVR`,
`LineageSVC` and `TextSVC` lists of strings. `cv` and `tune` judge and choose them. `SVC`, `NuSVC`,
`LinearSVC`, `SVR`, `NuSVR`, `LinearSVR` and `OneClassSVM` stand in for scikit-learn's. `Model` opens
any file of the `mercer` command. `mercer.kernels` has the kernels, and `mercer.distributed` spreads
jobs over a Dask cluster.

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
    "LinearSVC": "_linear",
    "LinearSVR": "_linear",
    "MercerWarning": "_job",
    "Model": "_model",
    "Motif": "_motifs",
    "NuSVC": "_vectors",
    "NuSVR": "_vectors",
    "OneClassSVM": "_vectors",
    "Peaks": "_peaks",
    "Report": "_report",
    "SequenceSVC": "_strings",
    "SequenceSVR": "_strings",
    "TableOneClassSVM": "_tables",
    "TableSVC": "_tables",
    "TableSVR": "_tables",
    "TextSVC": "_strings",
    "Tuning": "_validation",
    "Validation": "_validation",
    "WeightTable": "_variants",
    "cv": "_validation",
    "draw_negatives": "_peaks",
    "read_fasta": "_fasta",
    "read_peaks": "_peaks",
    "shuffle_negatives": "_peaks",
    "tune": "_validation",
}

__all__ = [
    "SVC",
    "SVR",
    "Fasta",
    "Genome",
    "LineageSVC",
    "LinearSVC",
    "LinearSVR",
    "MercerWarning",
    "Model",
    "Motif",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "Peaks",
    "Report",
    "SequenceSVC",
    "SequenceSVR",
    "TableOneClassSVM",
    "TableSVC",
    "TableSVR",
    "TextSVC",
    "Tuning",
    "Validation",
    "WeightTable",
    "__version__",
    "cv",
    "draw_negatives",
    "kernels",
    "read_fasta",
    "read_peaks",
    "shuffle_negatives",
    "tune",
]

if TYPE_CHECKING:
    from . import kernels
    from ._fasta import Fasta, read_fasta
    from ._job import MercerWarning
    from ._lineages import LineageSVC
    from ._linear import LinearSVC, LinearSVR
    from ._model import Model
    from ._motifs import Motif
    from ._peaks import Peaks, draw_negatives, read_peaks, shuffle_negatives
    from ._report import Report
    from ._strings import SequenceSVC, SequenceSVR, TextSVC
    from ._tables import TableOneClassSVM, TableSVC, TableSVR
    from ._validation import Tuning, Validation, cv, tune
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
