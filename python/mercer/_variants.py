"""Genomes, and variants in batches."""

import os
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, repeat
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._frames import as_table, listed, named
from ._job import Job
from ._places import Meaning
from ._records import strings
from ._settings import whole
from ._types import Array, Data, Path

#: The chromosome, the position, the id, REF and ALT.
Site: TypeAlias = tuple[str, int, str, str, str]
Variants: TypeAlias = Path | Mapping[str, Any] | Iterable[Sequence[Any]]
Columns: TypeAlias = dict[str, Array]

_SITE = ("chrom", "pos", "id", "ref", "alt")
#: Each batch of variants pays for the model's tables and the background again.
_BATCH = 500_000
#: No picture holds more variants of one label.
_DRAWN = 200


class Genome:
    """A reference genome: a FASTA file, plain, compressed or indexed; a folder of them; or `.2bit`.

    It is read when it is first needed, so keep it for several calls. It pickles as its path.
    """

    __module__ = "mercer"

    def __init__(self, path: Path) -> None:
        self.path = os.path.abspath(path)

    @cached_property
    def _bases(self) -> _core.Genome:
        return _core.Genome(self.path, Job())

    def __reduce__(self) -> tuple[type["Genome"], tuple[str]]:
        return Genome, (self.path,)

    def __repr__(self) -> str:
        return f"Genome({self.path!r})"


@dataclass(frozen=True)
class Scoring:
    name: str | None
    width: int | None
    background: int | None
    seed: int
    database: Path | None
    motifs: bool | None

    def __post_init__(self) -> None:
        whole("width", 1 if self.width is None else self.width)
        whole("background", 0 if self.background is None else self.background, least=0)
        whole("seed", self.seed, least=0)


@dataclass(frozen=True)
class Scorer:
    handle: _core.Model | _core.WeightTable
    #: What the model's file calls the class that was asked for.
    name: str | None
    #: All the labels, if each gets a row.
    labels: Array | None
    job: Job

    def rows(self, own: Columns, effects: Columns) -> Columns:
        """Joins the variants' own columns to their effects."""
        if self.labels is None:
            return own | effects
        count = len(self.labels)
        repeated = {name: np.repeat(column, count) for name, column in own.items()}
        return repeated | {"label": np.resize(self.labels, len(effects["change"]))} | effects

    def score(self, genome: Genome, sites: list[Site], scoring: Scoring) -> Columns:
        own = {
            name: np.array([site[at] for site in sites], np.int64 if name == "pos" else object)
            for at, name in enumerate(_SITE)
        }
        return self.rows(
            own, _core.variant_effects(self.handle, genome._bases, sites, scoring, self.job)
        )

    def table(self, parts: Iterable[Columns], top: int | None = None) -> Columns:
        """Joins the rows of each batch. With `top`, it keeps so many of each label's strongest."""
        rows = [dict(part) for part in parts]
        columns = {name: np.concatenate([row.pop(name) for row in rows]) for name in list(rows[0])}
        count = 1 if self.labels is None else len(self.labels)
        is_whole, change = columns.pop("is_whole")[::count], columns.pop("change")
        _core.warn_of_broken_windows(int(np.sum(~is_whole)), len(is_whole), Job(n_jobs=1))
        if top is None:
            return columns
        kept = (count * self.strongest(change, top) + np.arange(count)).T.ravel()
        return {name: column[kept] for name, column in columns.items()}

    def strongest(self, change: Array, top: int) -> Array:
        """The numbers of the strongest variants, in a column for each label."""
        sizes = np.abs(change).reshape(-1, 1 if self.labels is None else len(self.labels))
        return np.argsort(-sizes, axis=0, kind="stable")[:top]


class VariantTools(ABC):
    @abstractmethod
    def _scorer(self, label: Hashable) -> Scorer: ...

    def variant_scores(
        self,
        variants: Variants,
        genome: Genome | Path,
        *,
        label: Hashable = None,
        width: int | None = None,
        background: int | None = None,
        seed: int = 0,
        database: Path | None = None,
        motifs: bool | None = None,
        top: int | None = None,
        logos: Path | None = None,
        columns: Mapping[str, str | int] | None = None,
        count_from: int | None = None,
    ) -> dict[str, Array]:
        """What `mercer variants` writes, as a dictionary of arrays that `pandas.DataFrame` takes.

        `variants` is a file; or rows of chromosome, position (from 1), REF and ALT; or a data frame
        or dictionary with the columns `chrom`, `pos`, `ref` and `alt`. The keys are `chrom`,
        `pos`, `id`, `ref`, `alt`, `deltasvm`, `ref_score`, `alt_score`, `delta_score`,
        `percentile`, `motif`, `consensus`, `match` and `motif_change`. Unless `label` names one of
        several classes or labels, each has a row, and the key `label` tells which.

        The scores are those of a window of `width` bases, by default the length in training. The
        percentile is taken among `background` random substitutions: by default 10,000, or fewer
        for a slow model. `motifs` are named if that is quick, or if there is a `database` of known
        ones to `match` them with. `top` keeps so many of each label's strongest variants, the
        strongest first. `logos` is an SVG file in which to draw those, or else the first ten.
        `columns` and `count_from` say what a file's columns mean, as for `read_peaks`.
        """
        scorer, bases = self._scorer(label), as_genome(genome)
        scoring = Scoring(scorer.name, width, background, seed, database, motifs)
        top = None if top is None else whole("top", top)
        parts, drawn = [], []
        for sites in batches(variants, Meaning.of(columns, count_from), bases, _BATCH):
            parts.append(scorer.score(bases, sites, scoring))
            if logos is not None:
                drawn += [
                    sites[at] for at in np.unique(scorer.strongest(parts[-1]["change"], _DRAWN))
                ]
        if logos is not None:
            picture = logos, top
            _core.draw_variants(scorer.handle, bases._bases, drawn, scoring, picture, scorer.job)
        return scorer.table(parts, top)

    def pair_scores(
        self,
        ref: Data,
        alt: Data,
        *,
        label: Hashable = None,
        background: int | None = 0,
        seed: int = 0,
        database: Path | None = None,
        motifs: bool | None = None,
    ) -> dict[str, Array]:
        """`variant_scores` from `deltasvm` on, for sequences with REF and the same with ALT."""
        scorer, before, after = self._scorer(label), strings(ref), strings(alt)
        if len(before) != len(after):
            raise ValueError(f"ref has {len(before)} sequences, but alt has {len(after)}")
        scoring = Scoring(scorer.name, None, background, seed, database, motifs)
        pairs = list(zip(before, after, strict=True))
        effects = _core.pair_effects(scorer.handle, pairs, scoring, scorer.job)
        return scorer.table([scorer.rows({}, effects)])


class WeightTable(VariantTools):
    """A model as deltaSVM's are published: a file with a word and its weight on each line.

    It scores variants, by `deltasvm` alone. It pickles as its path.
    """

    __module__ = "mercer"
    n_jobs: int | None = None

    def __init__(self, path: Path) -> None:
        self.path = os.path.abspath(path)
        self._handle = _core.WeightTable(self.path, Job(n_jobs=1))

    def _scorer(self, label: Hashable) -> Scorer:
        if label is not None:
            raise ValueError("label does not apply to a table of word weights")
        return Scorer(self._handle, None, None, Job(self.n_jobs))

    def __reduce__(self) -> tuple[type["WeightTable"], tuple[str]]:
        return WeightTable, (self.path,)

    def __repr__(self) -> str:
        return f"WeightTable({self.path!r})"


def as_genome(genome: Genome | Path) -> Genome:
    return genome if isinstance(genome, Genome) else Genome(genome)


def batches(
    variants: Variants, meaning: Meaning, genome: Genome, size: int
) -> Iterator[list[Site]]:
    """The variants, so many at a time. If there are none, there is one empty batch."""
    if isinstance(variants, str | os.PathLike):
        sites = _read(variants, meaning, genome)
    elif (table := as_table(variants)) is not None:
        sites = _columns(named(table))
    elif isinstance(variants, Mapping):
        sites = _columns(variants)
    else:
        sites = map(_site, variants)
    yield list(islice(sites, size))
    while batch := list(islice(sites, size)):
        yield batch


def _read(path: Path, meaning: Meaning, genome: Genome) -> Iterator[Site]:
    job = Job(n_jobs=1)
    vcf = _core.Vcf(path, meaning, genome._bases, job)
    while (batch := vcf.next_batch(job)) is not None:
        yield from batch


def _columns(table: Mapping[Any, Any]) -> Iterator[Site]:
    names = {str(name).lower().lstrip("#"): name for name in table}
    keys = ("chrom", "pos", "ref", "alt")
    if missing := [key for key in keys if key not in names]:
        raise ValueError(f"the variants have no column {' or '.join(missing)}")
    rows = zip(*(listed(table[names[key]]) for key in keys), strict=True)
    return map(_site, rows, listed(table[names["id"]]) if "id" in names else repeat("."))


def _site(variant: Sequence[Any], name: object = ".") -> Site:
    if len(variant) != 4 or not all(isinstance(allele, str) for allele in variant[2:]):
        raise ValueError(f"a variant is (chromosome, position, ref, alt), not {variant!r}")
    chromosome, position, reference, alternate = variant
    return str(chromosome), whole("a variant's position", position), str(name), reference, alternate
