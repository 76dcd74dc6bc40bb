"""Predictions for a Dask frame, which stay on the cluster."""

import pickle
from typing import Any

import cloudpickle
import distributed
import numpy as np
import pandas as pd
from dask.dataframe.dispatch import meta_nonempty
from dask.delayed import delayed

from .._automatic import Automatic
from .._job import on_a_worker
from .._model import Model


def predict_lazily(model: Any, X: Any, method: str) -> Any:
    # The result's columns show in a prediction for no rows. scikit-learn's estimators refuse that,
    # and take numbers, for which Dask has examples.
    sample = X._meta if isinstance(model, Automatic | Model) else meta_nonempty(X._meta)
    with on_a_worker(lambda: False):
        empty = _table(model, sample, method).iloc[:0]
    # Each worker unpacks the model once. As bytes, Dask does not take it apart.
    shared = delayed(pickle.loads, pure=True)(cloudpickle.dumps(model))
    return X.map_partitions(_partition, shared, method, pickle.dumps(empty), meta=empty)


def _partition(X: Any, model: Any, method: str, empty: bytes) -> Any:
    like = pickle.loads(empty)
    if len(X) == 0:
        return like
    with on_a_worker(lambda: False) as held:
        table = _table(model, X, method)
    for warning in held:
        distributed.warn(warning)
    return table.astype(like.dtypes)


def _table(model: Any, X: Any, method: str) -> Any:
    values = np.asarray(getattr(model, method)(X))
    if values.ndim == 1:
        return pd.DataFrame({"prediction" if method == "predict" else "score": values}, X.index)
    fitted = getattr(model, "model_", model)
    classes = fitted.classes if isinstance(fitted, Model) else getattr(model, "classes_", ())
    is_of_pairs = getattr(model, "decision_function_shape", None) == "ovo"
    is_named = len(classes) == values.shape[1] and not (is_of_pairs and method != "predict_proba")
    return pd.DataFrame(
        values, X.index, [*map(str, classes if is_named else range(values.shape[1]))]
    )
