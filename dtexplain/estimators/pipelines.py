"""Trace each input of a scikit-learn tree back through a pipeline, to a column of the raw table."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.utils import _safe_indexing


class Source(NamedTuple):
    """A column of the raw table: as it is, or as a dummy for some of its ``categories``."""

    column: int
    categories: Any = None
    listed: Any = None  # a mask of the categories
    is_one: bool = True  # whether the dummy is 1 for those listed, or for all others


def traced(step: Any, inputs: list[Source]) -> list[Source]:
    """The sources of a fitted step's outputs, given those of its inputs."""
    if step in (None, "passthrough") or (type(step) is FunctionTransformer and step.func is None):
        return inputs
    if step == "drop" or not inputs:
        return []
    if isinstance(step, Pipeline):
        for _, inner in step.steps:
            inputs = traced(inner, inputs)
        return inputs
    if isinstance(step, SelectorMixin):
        return [inputs[i] for i in step.get_support(indices=True)]
    if isinstance(step, ColumnTransformer) and not step.transformer_weights:
        # Each part chooses its inputs from a table whose one row holds their positions.
        names = getattr(step, "feature_names_in_", None)
        positions = pd.DataFrame([range(len(inputs))], columns=names)
        outputs = []
        for _, inner, chosen in step.transformers_:
            taken = np.ravel(_safe_indexing(positions, chosen, axis=1))
            outputs += traced(inner, [inputs[i] for i in taken])
        return outputs
    if isinstance(step, OneHotEncoder) and all(each.categories is None for each in inputs):
        return [dummy for i, each in enumerate(inputs) for dummy in _dummies(step, i, each.column)]
    raise TypeError(
        f"from_sklearn cannot read rules through a {type(step).__name__}: they would not be in "
        "the table's own terms. Earlier steps may only select or one-hot encode columns. A tree "
        "needs no scaling or imputing, so fit the pipeline again without that step."
    )


def _dummies(encoder: OneHotEncoder, i: int, column: int) -> list[Source]:
    """What the encoder makes of its ``i``-th input, which is that ``column`` of the raw table."""
    categories = pd.Index(encoder.categories_[i], dtype=object)
    rare = getattr(encoder, "infrequent_categories_", {i: None})[i]
    is_rare = categories.isin([] if rare is None else rare)
    masks = np.eye(len(categories), dtype=bool)[~is_rare]
    found = [Source(column, categories, mask) for mask in masks]
    if is_rare.any():  # these share the last dummy, and unknown categories may join them
        is_one = encoder.handle_unknown in ("error", "ignore")
        found.append(Source(column, categories, is_rare == is_one, is_one))
    dropped = None if encoder.drop_idx_ is None else encoder.drop_idx_[i]
    return [each for each in found if dropped is None or each.listed[dropped] != each.is_one]
