"""What a model of sequences can tell besides its scores."""

from abc import abstractmethod
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _core
from ._job import Job, MercerWarning, warn
from ._motifs import SITE_COLUMNS, Motif, motif
from ._records import Records
from ._scan import Scans
from ._types import Array, Data, Floats, Path
from ._variants import Scorer, VariantTools

if TYPE_CHECKING:
    from ._model import Model


class SequenceTools(Scans, VariantTools):
    """In each method, `label` is the class whose score is meant. Of two classes it is the second
    by default, and a regression needs none."""

    @abstractmethod
    def _parts(self) -> tuple["Model", Job]: ...

    def _scorer(self, label: Hashable) -> Scorer:
        model, job = self._parts()
        if label is None and model._handle.multiclass and len(model._classes) > 1:
            return Scorer(model._handle, None, model._classes, job)
        return Scorer(model._handle, None if label is None else model._name(label), None, job)

    @property
    def letters(self) -> str:
        """The alphabet, in the order of the columns of `importances` and of `motifs`."""
        alphabet = self._parts()[0]._handle.alphabet
        if alphabet is None:
            raise AttributeError("only a model of sequences has letters")
        return alphabet[1]

    def importances(
        self,
        X: Data,
        mode: Literal["observed", "hypothetical", "ism"] = "observed",
        *,
        label: Hashable = None,
    ) -> list[Floats]:
        """For each sequence, an array with a row for each position and a column for each letter.

        `observed` is what each letter adds to the score, `hypothetical` what any letter would add
        there, and `ism` how the score changes when that letter is put there. `numpy.stack` joins
        the arrays of equally long sequences.
        """
        model, job = self._parts()
        found = _core.importances(
            model._handle, Records(model._content(X)), mode, model._name(label), job
        )
        width = len(self.letters)
        return [values.reshape(-1, width) for values in found]

    def homologues(self, X: Data, *, label: Hashable = None) -> list[list[dict[str, Any]]]:
        """For each sequence, the training sequences with the most say, if the kernel aligns.

        Each has an `id`, the name of its `label`, and a `contribution` to the score. Its best
        alignment has an `identity`, two `spans` from 0, two `rows` of letters, and `is_reversed`.
        """
        model, job = self._parts()
        return _core.homologues(model._handle, Records(model._content(X)), model._name(label), job)

    def word_weights(self, *, label: Hashable = None) -> tuple[Array, Floats]:
        """Every word, in alphabetical order, and its weight: the table of deltaSVM.

        If the kernel reads both strands, a word stands for its reverse complement too. In a sum of
        kernels, the words are the longest, and the weights cover only the terms on words. A model
        that compares position by position has `position_weights` instead.
        """
        model, job = self._parts()
        letters, weights = _core.word_weights(model._handle, model._name(label), job)
        return letters.view(f"S{len(letters) // len(weights)}").astype(str), weights

    def position_weights(self, *, label: Hashable = None) -> Floats:
        """What counts where, in a model that compares position by position.

        There is a row for each position and a column for each of the `letters`. A weight is what
        that letter adds to the score there, beyond the mean letter.
        """
        model, job = self._parts()
        weights = _core.position_weights(model._handle, model._name(label), job)
        return weights.reshape(-1, len(self.letters))

    def motifs(
        self,
        X: Data = None,
        y: Data = None,
        *,
        label: Hashable = None,
        database: Path | None = None,
    ) -> list[Motif]:
        """The motifs that speak for the class: from the heaviest down, and simple repeats last.

        Only those that are significantly commoner in the class are given. If there is none, the
        list is empty, and a warning says so. `database`, a JASPAR or MEME file, names them. Their
        shares are those of the support vectors, or of the records `X` with the labels `y`.
        """
        model, job = self._parts()
        records = model._labelled(X, y)
        found = _core.motifs(model._handle, model._name(label), database, records, job)
        if not found:
            reason = "none is commoner in the class than chance would make it"
            warn(MercerWarning(f"no motifs were found: {reason}"))
        return [motif(fields) for fields in found]

    def sites(
        self, X: Data, *, label: Hashable = None, database: Path | None = None, top: int = 10
    ) -> dict[str, Array]:
        """What `mercer sites` writes, as a dictionary of arrays that `pandas.DataFrame` takes.

        There is a row for each occurrence of the `top` motifs of the class; of more than two, by
        default of each. The keys are `record` (a place in `X`), `start` (from 0), `end`, `name`,
        `importance`, `strand`, `motif`, `label`, `log_odds` and `site`.
        """
        model, job = self._parts()
        is_each = label is None and model._handle.multiclass
        names: list[str | None] = [*model._handle.classes] if is_each else [model._name(label)]
        rows = _core.sites(model._handle, Records(model._content(X)), names, database, top, job)
        table: dict[str, Array] = {
            key: np.array([row[at] for row in rows], kind)
            for at, (key, kind) in enumerate(SITE_COLUMNS.items())
        }
        return table | {"label": model._classes.take(table["label"])}
