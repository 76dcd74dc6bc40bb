from typing import Any, TypeAlias, TypedDict, final

from ._job import Job
from ._peaks import Cutting, Row, Targets
from ._places import Meaning
from ._records import Records
from ._scan import Scan
from ._settings import Settings
from ._types import Array, Floats, Path
from ._validation import Plan
from ._variants import Columns, Scoring, Site

_Csr: TypeAlias = tuple[tuple[Floats, Array, Array], tuple[int, int]]

class _Terms(TypedDict):
    function: Array
    vector: Array
    coefficient: Floats
    biases: Floats
    ids: list[str]
    classes: list[int]

class _Trial(TypedDict):
    value: float | None
    folds: list[float | None]
    score: float | None
    merit: float | None
    failure: str | None

class _Outcome(TypedDict):
    figures: str
    page: str
    rows: list[tuple[int, int, list[int], float]]
    folds: int

class _LineageOutcome(TypedDict):
    ranks: list[tuple[str, dict[str, float | None]]]
    page: str
    rows: list[tuple[int, int, str | None, float]]
    folds: int

CONFIDENCE: float
VERSION: str

@final
class Model:
    task: str
    kind: str
    kernel: str
    alphabet: tuple[str, str] | None
    classes: list[str]
    multiclass: str | None
    has_probabilities: bool
    has_lineages: bool
    threshold: float | None
    feature_names: list[str] | None
    numeric_columns: list[str]
    has_columns: bool
    options: list[tuple[str, str]]
    estimator: str | None
    converged: bool
    iterations: list[int]
    @staticmethod
    def load(path: Path, job: Job) -> Model: ...
    @staticmethod
    def from_bytes(bytes: bytes, job: Job) -> Model: ...
    @staticmethod
    def from_planes(
        planes: Records, biases: list[float], classes: list[str], job: Job
    ) -> Model: ...
    def save(self, path: Path, estimator: str | None, job: Job) -> None: ...
    def to_bytes(self, job: Job) -> bytes: ...
    def terms(self) -> _Terms: ...
    def vectors(self, job: Job) -> _Csr | None: ...
    def predict(self, records: Records, job: Job) -> tuple[Array, Floats]: ...
    def decide(self, records: Records, with_values: bool, job: Job) -> tuple[Array, Floats]: ...

@final
class Genome:
    def __new__(cls, path: Path, job: Job) -> Genome: ...

@final
class WeightTable:
    def __new__(cls, path: Path, job: Job) -> WeightTable: ...

@final
class Vcf:
    def __new__(cls, path: Path, meaning: Meaning, genome: Genome, job: Job) -> Vcf: ...
    def next_batch(self, job: Job) -> list[Site] | None: ...

def command(arguments: list[str]) -> int: ...
def panic(job: Job) -> None: ...
def read_sequences(
    path: Path, encoding: str | None, job: Job
) -> tuple[list[str], list[str], list[str]]: ...
def read_peaks(
    genome: Genome, cutting: Cutting, purpose: str, label_columns: list[str], job: Job
) -> tuple[list[Row], Targets | None]: ...
def draw_negatives(genome: Genome, cutting: Cutting, job: Job) -> list[Row]: ...
def shuffled_negatives(sequences: list[str], copies: int, seed: int) -> list[str]: ...
def train(records: Records, settings: Settings, job: Job) -> Model: ...
def evaluate(model: Model, records: Records, job: Job) -> str: ...
def cross_validate(records: Records, settings: Settings, job: Job) -> _Outcome: ...
def cross_validate_lineages(
    records: Records, settings: Settings, confidence: float, job: Job
) -> _LineageOutcome: ...
def tune(
    records: Records, settings: Settings, plan: Plan, job: Job
) -> tuple[_Outcome, list[tuple[str, str]]]: ...
def grouped_folds(
    records: Records, settings: Settings, count: int, job: Job
) -> list[int] | None: ...
def search(
    records: Records, settings: Settings, key: str, values: list[float], job: Job
) -> tuple[str, list[_Trial]]: ...
def gram(rows: Records, columns: Records | None, settings: Settings, job: Job) -> Floats: ...
def features(
    records: Records, against: Records | None, settings: Settings, job: Job
) -> tuple[_Csr, list[str]]: ...
def importances(
    model: Model, records: Records, mode: str, name: str | None, job: Job
) -> list[Floats]: ...
def homologues(
    model: Model, records: Records, name: str | None, job: Job
) -> list[list[dict[str, Any]]]: ...
def word_weights(model: Model, name: str | None, job: Job) -> tuple[Array, Floats]: ...
def position_weights(model: Model, name: str | None, job: Job) -> Floats: ...
def term_weights(model: Model, name: str, job: Job) -> tuple[list[str], list[float]]: ...
def motifs(
    model: Model, name: str | None, database: Path | None, records: Records | None, job: Job
) -> list[dict[str, Any]]: ...
def sites(
    model: Model,
    records: Records,
    names: list[str | None],
    database: Path | None,
    top: int,
    job: Job,
) -> list[tuple[int, int, int, str, float, str, str, int, float, str]]: ...
def variant_effects(
    model: Model | WeightTable, genome: Genome, sites: list[Site], scoring: Scoring, job: Job
) -> Columns: ...
def scan(
    model: Model, scan: Scan, job: Job
) -> tuple[list[tuple[str, int]], Array, Array, Floats]: ...
def write_scan(model: Model, scan: Scan, path: Path, job: Job) -> None: ...
def draw_variants(
    model: Model | WeightTable,
    genome: Genome,
    sites: list[Site],
    scoring: Scoring,
    picture: tuple[Path, int | None],
    job: Job,
) -> None: ...
def warn_of_broken_windows(broken: int, variants: int, job: Job) -> None: ...
def assign(
    model: Model, records: Records, confidence: float, job: Job
) -> tuple[list[str | None], list[float]]: ...
def evaluate_lineages(
    model: Model, records: Records, confidence: float, job: Job
) -> list[tuple[str, dict[str, float | None]]]: ...
def report(
    model: Model, title: str, records: Records | None, database: Path | None, job: Job
) -> str: ...
def pair_effects(
    model: Model | WeightTable, pairs: list[tuple[str, str]], scoring: Scoring, job: Job
) -> Columns: ...
