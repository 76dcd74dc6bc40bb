"""What the trainer is told. `None` leaves a value to it."""

import operator
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Text:
    recipe: str | None = None
    language: str | None = None
    stem: bool | None = None
    drop_stop_words: bool | None = None
    numbers: str | None = None
    word_ngrams: str | None = None
    char_ngrams: str | None = None
    min_df: int | None = None
    top_terms: int | None = None
    term_frequency: str | None = None
    idf: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Folds:
    count: int | None = None
    leave_one_out: bool = False
    #: Whether the records have folds of their own.
    given: bool = False
    repeats: int = 1
    seed: int = 0
    identity: float | None = None
    ungrouped: bool = False


@dataclass(frozen=True, kw_only=True)
class Settings:
    task: str | None = None
    kernel: str | None = None
    alphabet: str | None = None
    scale: str | None = None
    text: Text = Text()
    c: float | None = None
    nu: float | None = None
    epsilon: float | None = None
    loss: str | None = None
    bias: bool = True
    balanced: bool = False
    class_weights: list[tuple[str, float]] | None = None
    multiclass: str | None = None
    cut: float | None = None
    tolerance: float | None = None
    cache_bytes: int = 500_000_000
    shrinking: bool = True
    max_iterations: int | None = None
    probability: bool = False
    target_precision: float | None = None
    metric: str | None = None
    folds: Folds = Folds()
    lenient: bool = False


def whole(name: str, value: int, least: int = 1) -> int:
    """Refuses, by its name, a parameter that Rust's unsigned integers would refuse namelessly."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number < 2**63:
        raise ValueError(f"{name} must be at least {least} and under 2**63, not {value}")
    return number


def real(name: str, value: float) -> float:
    """Likewise, one that is no number."""
    if not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value)


def real_or_none(name: str, value: float | None) -> float | None:
    return None if value is None else real(name, value)
