"""An estimator's parameters, as a model file and a search give them."""

import json
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from . import kernels


def from_options(
    options: Iterable[tuple[str, str]], labels: Mapping[str, Hashable]
) -> dict[str, Any]:
    """The parameters for settings of the library. `labels` has the class of each name."""
    found: dict[str, Any] = {}
    for key, text in options:
        if key == "class_weight" and text != "balanced":
            name, _, weight = text.rpartition("=")
            found.setdefault(key, {})[labels[name]] = float(weight)
        elif key in ("text_column", "categorical_column"):
            found.setdefault(key, []).append(text)
        elif key == "hard_margin":
            found["C"] = np.inf
        else:
            found[key] = _READERS.get(key, str)(text)
    return found


def _lengths(text: str) -> tuple[int, int] | str:
    return text if text == "none" else (int(text.split("-")[0]), int(text.split("-")[-1]))


_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["C", "nu", "epsilon", "tol", "cut"], float),
    **dict.fromkeys(["min_df", "top_terms"], int),
    **dict.fromkeys(["bias", "probability", "stem", "drop_stop_words", "idf"], "true".__eq__),
    **dict.fromkeys(["ngram_range", "char_ngram_range"], _lengths),
}


def describe(estimator: BaseEstimator) -> str:
    """Its class and its parameters, as JSON. Functions and random generators are left out."""
    written = {}
    for key, value in estimator.get_params(deep=False).items():
        with suppress(TypeError):
            written[key] = _plain(value)
    return json.dumps({"class": _class_name(estimator), "parameters": written})


def described(estimator: BaseEstimator, description: str | None) -> dict[str, Any] | None:
    """The parameters in what `describe` gave, if that was of an estimator of this class."""
    if description is None:
        return None
    try:
        parts = json.loads(description)
        if parts["class"] != _class_name(estimator):
            return None
        return {key: _value(own) for key, own in parts["parameters"].items()}
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(
            "the model file's parameters cannot be read; open it with mercer.Model.load"
        ) from error


def _class_name(estimator: BaseEstimator) -> str:
    return next(own.__name__ for own in type(estimator).__mro__ if own.__module__ == "mercer")


def _plain(value: Any) -> Any:
    """What JSON lacks becomes an object whose one key names the type."""
    match value.tolist() if hasattr(value, "tolist") else value:
        case None | bool() | int() | float() | str() as own:
            return own
        case list(items):
            return [*map(_plain, items)]
        case tuple(items):
            return {"tuple": [*map(_plain, items)]}
        case dict(pairs):
            return {"dict": _plain([[*pair] for pair in pairs.items()])}
        case kernels.Kernel() if type(value).__name__ in kernels.__all__:
            return {type(value).__name__: _plain(value.get_params(deep=False))}
    raise TypeError


def _value(plain: Any) -> Any:
    if not isinstance(plain, dict):
        return [*map(_value, plain)] if isinstance(plain, list) else plain
    [(kind, content)] = plain.items()
    if kind in kernels.__all__:
        return getattr(kernels, kind)(**_value(content))
    return {"tuple": tuple, "dict": dict}[kind](_value(content))
