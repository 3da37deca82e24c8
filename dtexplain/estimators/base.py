"""What every model can do. Each method checks its input, and then calls a function elsewhere.

A learner is a ``TreeClassifier`` or a ``TreeRegressor`` that says how its tree is grown.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils import estimator_html_repr

from dtexplain import criteria, pruning, values
from dtexplain.arguments import Allowed, numbers, one_of, whole_numbers
from dtexplain.columns import Column, as_table, learn_columns, privacy, renamed
from dtexplain.columns.facts import with_facts
from dtexplain.columns.naming import with_directions
from dtexplain.estimators import decisions, inputs, targets
from dtexplain.estimators.targets import check_index
from dtexplain.explain import explanations, sql, text
from dtexplain.explain.counterfactuals import counterfactuals, permitted_ways
from dtexplain.explain.evidence import Trial, evidence
from dtexplain.explain.frames import WideFrame
from dtexplain.explain.reasons import reasons
from dtexplain.explain.wording import Wording, can_be_plain
from dtexplain.io import files, pickling
from dtexplain.io.writing import Unsaved
from dtexplain.metrics import Metrics, measure
from dtexplain.pruning import gains
from dtexplain.training import Training
from dtexplain.tree import Array, Tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from dtexplain.report import Report


class TreeEstimator(BaseEstimator):  # type: ignore[misc]
    """A decision tree on a raw table. A subclass says how the tree is grown, in :meth:`grow`.

    Attributes
    ----------
    tree_ : The :class:`~dtexplain.Tree` of the model's rules. In a classifier, sibling leaves that
        give the same decision are merged.
    grown_tree_ : The tree before that merging. Probabilities come from it.
    columns_ : How each column was read: its name, its kind and whether it had missing values.
    classes_ : A classifier's labels, in sorted order.
    n_features_in_ : The number of columns.
    feature_names_in_ : The names of the columns, if the table had names.
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {}  # what each argument may hold
    categorical_features: Any = None

    # Fitting

    def grow(self, training: Training) -> Tree:
        """Make the tree from encoded rows. To add a learner, define this in a subclass."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree.

        Parameters
        ----------
        X : An array, or a pandas or polars frame of numbers, text, categories, booleans and dates.
            Any value may be missing.
        y : Each row's label (text, a whole number or a boolean), or for a regressor its number.
        sample_weight : Each row's weight. A row of weight 0 is as good as absent.

        Returns
        -------
        This model.
        """
        # The work is done on a copy, so that a fit that fails leaves this model as it was.
        model = copy(self)
        training, columns = model._read(X, y, sample_weight)
        model._finish(model.grow(training), training, columns)
        self.__dict__ = model.__dict__
        return self

    def _read(self, X: Any, y: Any, sample_weight: Any) -> tuple[Training, list[Column]]:
        """Check the arguments and the table, and encode its rows."""
        self._check_arguments()
        table = as_table(X)
        check_index(X, y=y, sample_weight=sample_weight)
        inputs.record_names(self, table)
        table, codes, classes, weights = targets.weighted_rows(self, table, y, sample_weight)
        pools_rare = getattr(self, "min_category_weight", None) != 0
        matrix, columns = learn_columns(table, self.categorical_features, pools_rare)
        columns = with_directions(columns, getattr(self, "monotonic_cst", None), classes)
        return _training(matrix, codes, classes, weights, columns), columns

    def _finish(self, tree: Tree, training: Training, columns: list[Column]) -> Self:
        """Become the model of a tree that was grown on what ``_read`` gave."""
        return self._keep(tree, with_facts(columns, tree, training.X))

    def _check_arguments(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, Unsaved):
                raise ValueError(
                    f"{name} was {value.name}, which a model file cannot hold. This model predicts "
                    f"as it did; to refit it, call set_params({name}=...) first."
                )
        for name, allowed in self._allowed.items():
            allowed.check(name, getattr(self, name))

    def refit_leaves(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Keep the splits, and take the values and row counts from other rows.

        Splits are chosen to flatter the training rows, so values from other rows are more honest. A
        leaf that no row reaches takes its parent's value. Class weights, shrinkage, monotonic
        constraints and a threshold apply as before, and leaves are merged by their new decisions.

        Parameters
        ----------
        X, y, sample_weight : As in :meth:`fit`.

        Returns
        -------
        A new model.
        """
        check_index(X, y=y, sample_weight=sample_weight)
        matrix = self._encode(X)
        tree = self.grown_tree_
        matrix, codes, classes, weights = targets.weighted_rows(self, matrix, y, sample_weight)
        if not tree.is_regression:
            codes = targets.places_among(tree.classes, classes).take(codes)
        self._criterion.check(codes, weights)
        training = _training(matrix, codes, tree.classes, weights, self.columns_)
        return self._with(self._refitted(tree, training))

    def _refitted(self, tree: Tree, training: Training) -> Tree:
        """The tree's splits, with the values that this learner gives them on these rows."""
        tree = values.shrunk(training.tree(tree), 0)
        return tree if training.direction is None else values.monotone(tree, training.direction)

    def _adopt(self, tree: Tree, columns: tuple[Column, ...]) -> Self:
        """Become a fitted model, with this as its grown tree."""
        self.grown_tree_ = self.tree_ = tree
        self.columns_ = columns
        self.n_features_in_ = len(columns)
        return self

    def _keep(self, tree: Tree, columns: Sequence[Column]) -> Self:
        """Adopt a tree, and forget the training values that its rules do not need."""
        self._adopt(*privacy.keep_what_is_tested(tree, columns))
        if self.tree_ is not self.grown_tree_ and any(column.rare for column in self.columns_):
            tree = self.grown_tree_
            is_hidden = pruning.merged_into(tree)[tree.first_child] != tree.first_child
            tree = privacy.without_private_splits(tree, self.columns_, is_hidden)
            self._adopt(*privacy.keep_what_is_tested(tree, self.columns_))
        return self

    def _with(self, tree: Tree) -> Self:
        """A new model, like this one but for its grown tree."""
        return copy(self)._keep(tree, self.columns_)

    def _pruned_on_validation(self, X: Any, y: Any, decimals: int | None) -> Self:
        """What :func:`dtexplain.pruning.prune_on_validation` makes of a model."""
        check_index(X, y=y)
        cut: Any = pruning.cut_on_validation(self._fitted(), self._encode(X), y, decimals)
        if self.tree_ is not self.grown_tree_:  # find those nodes in the grown tree
            cut = np.unique(pruning.merged_into(self.grown_tree_))[cut]
        return self._with(self.grown_tree_.collapsed(cut))

    @property
    def _criterion(self) -> criteria.Criterion:
        """The impurity by which this learner's splits are measured."""
        is_regression = isinstance(self, TreeRegressor)
        usual = "squared_error" if is_regression else "gini"
        return criteria.resolve(getattr(self, "criterion", usual), is_regression)

    # Predicting

    def _fitted(self) -> Tree:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self.tree_

    def _encode(self, X: Any) -> Array:
        tree = self._fitted()
        return inputs.encoded(self, as_table(X), tree)

    def _one_row(self, row: Any) -> Array:
        return inputs.one_row(self, row)

    def predict(self, X: Any) -> Array:
        """The label, or the number, of the leaf that each row reaches."""
        return self._fitted().predict(self._encode(X))

    def apply(self, X: Any) -> Array:
        """The number of the leaf of ``tree_`` that each row reaches."""
        return self._fitted().apply(self._encode(X))

    def decision_path(self, X: Any) -> Any:
        """A sparse matrix of shape (rows, nodes), with a 1 where the row passes the node."""
        leaves, leaf_of_row = np.unique(self.apply(X), return_inverse=True)
        marker = MultiLabelBinarizer(classes=range(self.tree_.n_nodes), sparse_output=True)
        return marker.fit_transform(map(self.tree_.path, leaves)).sorted_indices()[leaf_of_row]

    # Measuring

    def metrics(self, X: Any = None) -> Metrics:
        """Explanation size and depth, averaged over the training weight or the rows of ``X``."""
        return measure(self._fitted(), None if X is None else self._encode(X))

    def get_depth(self) -> int:
        """The most splits on a path."""
        return int(self._fitted().depth[-1])

    def get_n_leaves(self) -> int:
        """The number of leaves, which is the number of rules."""
        return len(self._fitted().leaves)

    @property
    def feature_importances_(self) -> Array:
        """Each column's proportion of the tree's total decrease in impurity, as in scikit-learn."""
        tree = self._fitted()
        gain = gains(tree, self._criterion)[~tree.is_leaf].clip(0)
        total = np.bincount(tree.attribute[~tree.is_leaf], gain, len(self.columns_))
        return np.asarray(total / (total.sum() or 1.0))

    # Explaining

    def rules(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        *,
        label: Any = None,
        plain: bool = False,
        names: Mapping[Any, str] | None = None,
        listed: bool = False,
        conditions: bool = False,
    ) -> pd.DataFrame:
        """The model's rules, one for each leaf.

        Parameters
        ----------
        X, y : A test set. It adds each rule's ``test_samples``; ``observed``, which is the rate of
            the predicted class among them, or their mean; and a 95% interval for that, from ``low``
            to ``high``, which stays within what y can be. They are NaN where rows are too few.
        sample_weight : The weight of each test row, such as its exposure if y is a rate.
        label : The class that ``probability``, ``observed`` and the interval speak of. By default
            it is each rule's own prediction.
        plain, names, conditions : As in :meth:`explain`, but "or missing" stays. Plain rules speak
            of values like those in training: whole numbers, and categories that were seen.
        listed : Add the number of categories that each rule lists, which ``size`` does not show.

        Returns
        -------
        Each ``rule``, with its ``size``, ``prediction``, ``probability`` and ``samples``, indexed
        by the leaf's number. ``probability`` is that of the predicted class among all the rule's
        rows, and a regressor has none. ``samples`` counts rows, whatever their weights.
        """
        wording = self._wording(names, plain)
        tree = self.tree_
        index = None if label is None else tree.index_of(label)
        table = explanations.rules(
            tree, wording.columns, conditions=conditions or listed, plain=wording.plain, label=index
        )
        if listed:
            table["listed"] = [
                sum(len(each.listed) for each in rule if each.column.kind == "category")
                for rule in table["conditions"]
            ]
        if (X is None) != (y is None) or (X is None and sample_weight is not None):
            raise ValueError("rules takes both X and y, the rows of a test set, or neither.")
        if X is not None:
            trial = self._trial(tree, X, y, sample_weight, label)
            estimates = tree.prediction[tree.leaves] if tree.is_regression else ()
            table = table.join(evidence(trial.outcome, trial.leaves, trial.weights, estimates))
            table["test_samples"] = table["test_samples"].fillna(0).astype(int)
        return table if conditions else table.drop(columns="conditions", errors="ignore")

    def _trial(self, tree: Tree, X: Any, y: Any, weights: Any, label: Any) -> Trial:
        """Check a test set, and put it to one of the model's trees."""
        check_index(X, y=y, sample_weight=weights)
        rows = self._encode(X)
        y = targets.checked_outcomes(y, len(rows), tree.classes)
        weights = targets.checked_weights(1 if weights is None else weights, len(y))
        return Trial(tree, rows, y, weights, label)

    def explain(
        self,
        X: Any,
        *,
        label: Any = None,
        minimal: bool = False,
        plain: bool = False,
        names: Mapping[Any, str] | None = None,
        conditions: bool = False,
    ) -> pd.DataFrame:
        """Each row's prediction, with the rule that gives it.

        Parameters
        ----------
        X : The rows, with the same columns as in ``fit``, or one row as a Series.
        label : The class whose ``probability`` is given. By default it is the predicted class.
        minimal : Drop conditions until each one left is needed to force the prediction.
        plain : Say "Seniority is at most 2" for "Seniority ≤ 2.5" and "Records is no" for "Records
            not in {yes}", and say "or missing" only to a row that is. Each sentence is true of its
            row. Imported models and the first model files know too little of their training rows
            for this, and keep the exact wording.
        names : What to call some of the columns, such as ``{"Seniority": "years in the job"}``.
        conditions : Add each rule as data, a tuple of :class:`~dtexplain.explain.Condition`.

        Returns
        -------
        The ``prediction``, ``probability``, ``rule``, ``size`` and ``leaf``, on the index of ``X``.
        ``probability`` is the row's own, as in ``predict_proba``, and a regressor has none.
        """
        wording = self._wording(names, plain)
        grown = self.grown_tree_
        X = inputs.as_rows(X)
        rows = inputs.encoded(self, X, grown)
        leaves = own = grown.apply(rows)
        if grown is not self.tree_:  # this is quicker than sending the rows down both trees
            leaves = np.unique(pruning.merged_into(grown), return_inverse=True)[1].take(own)
        table = explanations.predictions(
            grown, own, None if label is None else grown.index_of(label)
        )
        table |= explanations.explanations(wording, rows, leaves, minimal, conditions)
        return WideFrame(table, inputs.index_of(X), copy=False)

    def reasons(
        self, X: Any, most: int = 4, names: Mapping[Any, str] | None = None
    ) -> pd.DataFrame:
        """The attributes that moved each row towards its outcome, in plain words.

        Each split on the row's path in ``tree_`` moves the probability of the predicted class, or a
        regressor's estimate. Only the moves towards the outcome count, and only their splits are
        worded. This describes the tree, and not what causes the outcome.

        Parameters
        ----------
        X : The rows, or one row as a Series.
        most : The most reasons to give a row.
        names : As in :meth:`explain`.

        Returns
        -------
        A row for each reason, on the index of ``X``: its ``rank`` from 1, ``attribute``, ``reason``
        and ``effect``, which is the sum of that attribute's moves and is positive. If no split
        moved a row that way, its one ``reason`` says so, with no attribute and no effect.
        """
        whole_numbers(1).check("most", most)
        tree = self._fitted()
        X = inputs.as_rows(X)
        wording = Wording(tree, renamed(self.columns_, names), plain=True)
        return reasons(wording, inputs.encoded(self, X, tree), inputs.index_of(X), most)

    def counterfactuals(
        self,
        X: Any,
        to: Any,
        *,
        fixed: Any = (),
        one_way: Mapping[Any, int] | None = None,
        plain: bool = False,
        names: Mapping[Any, str] | None = None,
        conditions: bool = False,
    ) -> pd.DataFrame:
        """For each row, the fewest attributes to change, and to what, to get a wanted prediction.

        No value is asked to go missing. Ties go to the smallest change, in standard deviations of
        the training rows where those are known, and then to the lowest leaf.

        Parameters
        ----------
        X : The rows, or one row as a Series.
        to : A label or a list of labels. For a regressor, a range ``(low, high)`` that includes its
            ends; either may be None.
        fixed : The columns that cannot change, as labels, positions or a mask.
        one_way : Columns that can only rise (1) or only fall (-1), such as ``{"Age": 1}``. A
            missing value there may only be asked to be at least, or at most, some value.
        plain, names, conditions : As in :meth:`explain`.

        Returns
        -------
        On the index of ``X``: the ``change``, which is the conditions to meet; their number,
        ``size``; and the ``leaf`` where the least such change ends. The size is 0 if the row has
        that prediction already, and NA if no change can work.
        """
        wording = self._wording(names, plain)
        X = inputs.as_rows(X)
        ways = permitted_ways(self.columns_, fixed, one_way)
        rows = inputs.encoded(self, X, self.tree_)
        table = counterfactuals(wording, X, rows, to, ways)
        table.index = inputs.index_of(X)
        return table if conditions else table.drop(columns="conditions")

    def _wording(self, names: Any, plain: bool) -> Wording:
        """The wording with the given names. It is plain if that is wanted and possible."""
        tree = self._fitted()
        return Wording(
            tree, renamed(self.columns_, names), plain and can_be_plain(tree, self.columns_)
        )

    def to_text(self, *, max_depth: int = 20) -> str:
        """The tree as indented text. Subtrees below ``max_depth`` are counted and not shown."""
        return text.to_text(self._fitted(), self.columns_, max_depth=max_depth)

    def plot(self, row: Any = None, **options: Any) -> Axes:
        """Draw the tree, with the path of ``row`` standing out. See ``plot.plot_tree``."""
        from dtexplain.plot import plot_tree  # here, so that fitting never loads matplotlib

        self._fitted()
        return plot_tree(self, row=row, **options)

    def report(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        label: Any = None,
        names: Mapping[Any, str] | None = None,
    ) -> Report:
        """One page on the model and how it does on a test set, for a reader who has no Python.

        Parameters
        ----------
        X, y, sample_weight : The test set, as for :meth:`rules`.
        groups : Each row's group, such as a column of ``X``. It adds the rates in each group.
        label : The class to be found. By default it is the threshold's, or the rarer of two.
        names : As in :meth:`explain`.

        Returns
        -------
        The page. It shows itself in a notebook, and ``to_html`` writes it.
        """
        from dtexplain.report.sections import report  # here, since it loads matplotlib

        check_index(X, y=y, sample_weight=sample_weight, groups=groups)
        tree = self._fitted()
        if label is None and len(tree.classes) == 2:
            label = tree.classes[tree.weights[0].argmin() if tree.cutoff is None else tree.flagged]
        trial = self._trial(self.grown_tree_, X, y, sample_weight, label)
        rules = self.rules(X, y, sample_weight, label=label, plain=True, names=names)
        return report(self, names, rules, trial, groups)

    # Exporting

    def to_sql(
        self,
        *,
        dialect: str | None = None,
        output: str = "prediction",
        table: str | None = None,
        label: Any = None,
        minimal: bool = False,
        plain: bool = False,
        names: Mapping[Any, str] | None = None,
    ) -> str:
        """The model as a SQL ``CASE`` expression, to run where the data lives.

        Parameters
        ----------
        dialect : Required: "sqlite", "duckdb", "postgresql", "mysql", "mariadb", "spark",
            "bigquery" or "sqlserver".
        output : "prediction", "probability", "leaf" or "rule".
        table : A table's name or alias, such as "t" or "schema.t", to put before each column's.
        label : For ``output="probability"``, the class. By default it is the predicted class.
        minimal, plain, names : For ``output="rule"``, as in :meth:`explain`.

        Returns
        -------
        An expression whose value for each row is that column of :meth:`explain`. If the database
        could not run it, a ValueError says why.
        """
        wording = self._wording(names, plain)
        tree = self.grown_tree_ if output == "probability" else self.tree_
        return sql.to_sql(tree, self.columns_, dialect, table, output, label, minimal, wording)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON, for :func:`dtexplain.load`. The file holds no training rows."""
        self._fitted()
        files.save(self, path)

    # What Python, Jupyter and scikit-learn call

    def __copy__(self) -> Self:
        model = object.__new__(type(self))
        model.__dict__.update(vars(self))  # a tree never changes, so two models may share one
        return model

    def __getstate__(self) -> dict[str, Any]:
        return pickling.packed(self.__dict__)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(pickling.unpacked(type(self), state))

    def _repr_html_(self) -> str:
        if not self.__sklearn_is_fitted__():
            return str(estimator_html_repr(self))
        return text.to_html(self.tree_, self.columns_, repr(self))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "tree_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.input_tags.categorical = True
        return tags


def _training(X: Array, y: Array, classes: Array, weights: Array | None, columns: Any) -> Training:
    """Encoded rows, with what a learner needs to know of their columns."""
    is_category = np.array([column.kind == "category" for column in columns])
    direction = np.array([column.monotonic for column in columns])
    is_rank = np.array([column.kind not in ("number", "boolean") for column in columns])
    constrained = direction if direction.any() else None
    return Training(X, y, classes, weights, is_category, constrained, is_rank)


class TreeClassifier(ClassifierMixin, TreeEstimator):  # type: ignore[misc]
    """A :class:`~dtexplain.estimators.base.TreeEstimator` that predicts classes."""

    class_weight: Any = None
    # The threshold and its label. It is not a fitted attribute, since clone and fit keep it.
    _threshold: tuple[float, Any] | None = None

    def _adopt(self, tree: Tree, columns: tuple[Column, ...]) -> Self:
        tree = decisions.with_threshold(tree, self._threshold)
        super()._adopt(tree, columns)
        self.classes_ = tree.classes.copy()
        # A learner without this argument explains its risks until it is given a threshold.
        if getattr(self, "merge_leaves", self._threshold is not None):
            self.tree_ = pruning.merge_leaves(tree)
        return self

    def predict_proba(self, X: Any) -> Array:
        """Each class's probability for each row, ordered as ``classes_``."""
        self._fitted()
        rows = inputs.encoded(self, as_table(X), self.grown_tree_)
        return self.grown_tree_.value.take(self.grown_tree_.apply(rows), axis=0)

    def predict_log_proba(self, X: Any) -> Array:
        """The natural logarithm of :meth:`predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.predict_proba(X)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy of :meth:`predict`."""
        check_index(X, y=y, sample_weight=sample_weight)
        if isinstance(self._fitted().classes[0], pd.Interval):  # scikit-learn's refuses these
            return float(np.average(self.predict(X) == np.asarray(y), weights=sample_weight))
        return float(super().score(X, y, sample_weight))

    def with_threshold(self, threshold: float | None, label: Any = None) -> Self:
        """Predict one of two classes just where its probability is at least ``threshold``.

        Parameters
        ----------
        threshold : A probability. None goes back to predicting the more probable class.
        label : The class that it speaks of. By default that is the second, ``classes_[1]``.

        Returns
        -------
        A new model with the same probabilities. Its rules, explanations, picture and SQL are merged
        by the new decision. It keeps the threshold when it is saved, cloned or fitted again.

        Examples
        --------
        >>> from dtexplain import CARTClassifier
        >>> X = [[0]] * 10 + [[1]] * 10
        >>> y = ["good"] * 17 + ["bad"] * 3
        >>> decision = CARTClassifier().fit(X, y).with_threshold(0.25, label="bad")
        >>> decision.predict([[0], [1]]).tolist()
        ['good', 'bad']
        """
        (numbers(0, 1) | one_of(None)).check("threshold", threshold)
        model = copy(self)
        model._threshold = None if threshold is None else (float(threshold), label)
        if self.__sklearn_is_fitted__():
            model._adopt(self.grown_tree_, self.columns_)
        return model

    def with_sensitivity(
        self, X: Any, y: Any, sensitivity: float, *, label: Any, confidence: float = 0.9
    ) -> Self:
        """Set the highest threshold that finds a required proportion of one class.

        Parameters
        ----------
        X, y : Validation rows: a random sample of those to come, which had no part in the fit.
        sensitivity : The least proportion of the rows of class ``label`` that must be flagged.
        label : The class to be found.
        confidence : The least probability, over validation sets, that the true sensitivity of the
            result is as high as was asked.

        Returns
        -------
        A new model, as from :meth:`with_threshold`. The threshold is rounded down as far as changes
        no decision. The confidence is for this tree, so after a new fit, call this again.

        Raises
        ------
        ValueError
            If there are too few cases to tell, or if only flagging every row would do.
        """
        index = self._fitted().index_of(label)
        tree = self.grown_tree_
        trial = self._trial(tree, X, y, None, label)
        risks = tree.value[tree.leaves, index]
        of_cases = trial.stated[trial.outcome]
        threshold = decisions.threshold_for(of_cases, risks, sensitivity, confidence)
        return self.with_threshold(threshold, label)

    def __sklearn_clone__(self) -> Self:
        model: Self = super().__sklearn_clone__()
        return model.with_threshold(*self._threshold) if self._threshold else model

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        words: str = super().__repr__(N_CHAR_MAX)
        if self._threshold is None:
            return words
        threshold, label = self._threshold
        if self.__sklearn_is_fitted__():
            label = self.classes_.tolist()[self.tree_.flagged]
        return f"{words}.with_threshold({threshold!r}, label={label!r})"


class TreeRegressor(RegressorMixin, TreeEstimator):  # type: ignore[misc]
    """A :class:`~dtexplain.estimators.base.TreeEstimator` that predicts numbers."""

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The R² of :meth:`predict`."""
        check_index(X, y=y, sample_weight=sample_weight)
        return float(super().score(X, y, sample_weight))
