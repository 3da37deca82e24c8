"""What the report says.

Each of its figures is a mean over some of the test rows, with an interval, so all of them come
from :func:`~dtexplain.explain.evidence.evidence`.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import floor, log10
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import r2_score

from dtexplain.columns import renamed
from dtexplain.explain.evidence import evidence
from dtexplain.explain.explanations import probabilities
from dtexplain.explain.text import html_table
from dtexplain.plot import CLASS_COLOURS, plot_tree
from dtexplain.report.markup import Report, picture, section
from dtexplain.tree import Array, Tree

MOST_LINES = 24  # of rules, groups or classes; those with the most rows are shown
_MOST_COLUMNS = 6  # of predicted classes; past this, only the right answers are counted
_CALIBRATION_BINS = 8


@dataclass(frozen=True)
class Trial:
    """The test rows, and what the model said of them. Each array has an entry for each row."""

    y: Array
    weights: Array
    predicted: Array
    stated: Array  # a regressor's estimate, or the probability of ``label``
    label: Any  # None in regression, or if ``stated`` is for each row's predicted class

    @classmethod
    def of(cls, tree: Tree, X: Array, y: Array, weights: Array, label: Any) -> Trial:
        """Put encoded rows to a grown tree, choosing the label if two classes leave a choice."""
        index = None if label is None else tree.index_of(label)
        if index is None and len(tree.classes) == 2:
            index = int(tree.weights[0].argmin()) if tree.cutoff is None else tree.flagged
        leaves = tree.apply(X)
        predicted = tree.prediction[leaves]
        if tree.is_regression:
            return cls(y, weights, predicted, predicted, None)
        label = None if index is None else tree.classes.tolist()[index]
        stated = probabilities(tree, index)[leaves]
        return cls(y.astype(object), weights, predicted.astype(object), stated, label)

    @property
    def is_regression(self) -> bool:
        """Whether the model predicts numbers."""
        return self.stated is self.predicted

    @property
    def outcome(self) -> Array:
        """What ``stated`` estimates: the row's number, or whether it is of that class."""
        if self.is_regression:
            return self.y
        return np.asarray(self.y == (self.predicted if self.label is None else self.label))

    def means(self, values: Array, groups: Any = 0, among: Any = ...) -> pd.Series:
        """The mean of ``values`` in each group, with its interval, in words. A mask picks rows."""
        groups = np.broadcast_to(groups, len(values))
        weights = self.weights[among]
        if not weights.any():
            return pd.Series(dtype=object)
        found = evidence(values[among], groups[among], weights)
        return _with_intervals(found, is_rate=values.dtype == bool)


def report(model: Any, names: Any, rules: pd.DataFrame, trial: Trial, groups: Any) -> Report:
    """The page for a model, given its rules with their evidence, and each test row's group."""
    sections = [
        _summary(model, names, trial),
        _tree(model, names),
        _rules(rules, trial),
        _errors(model, trial) if trial.is_regression else _confusion(trial),
        _calibration(trial),
    ]
    if groups is not None:
        sections.append(_by_group(trial, groups))
    return Report("".join(sections))


def _summary(model: Any, names: Any, trial: Trial) -> str:
    tree = model.tree_
    sizes = model.metrics()
    columns = renamed(model.columns_, names)
    used = [columns[a].name for a in dict.fromkeys(tree.attribute[~tree.is_leaf])]
    if trial.is_regression:
        answer = "It estimates a number."
    elif tree.cutoff is None:
        answer = "It has no threshold, and answers with the most probable class."
    else:
        flagged = tree.classes[tree.flagged]
        answer = (
            f"It answers “{flagged}” wherever the probability of “{flagged}” is at least "
            f"{100 * tree.cutoff:.12g}%, and otherwise “{tree.classes[1 - tree.flagged]}”."
        )
    return section(
        "The model",
        f"This is a decision tree, fitted to {tree.samples[0]:,} rows by {type(model).__name__}. "
        f"{answer} Its rules, {sizes.n_leaves:,} in all, use these attributes: "
        f"{', '.join(used) or 'none'}. A row's rule has {sizes.expl_avg:.1f} conditions on "
        f"average, and {sizes.expl_wc} at most. The figures below were measured on "
        f"{len(trial.y):,} test rows. Each bracket is a 95% confidence interval for that figure "
        "alone. The rules describe what the model does, and are not causes.",
    )


def _tree(model: Any, names: Any) -> str:
    figure: Any = plot_tree(model, names=names, max_leaves=MOST_LINES).figure
    plt.close(figure)  # or a notebook would show it a second time
    return section(
        "The tree",
        "Start at the first box, and follow the branch that fits. A leaf counts its training rows, "
        "and its size is the number of attributes on the way to it. A percentage in a leaf is the "
        "probability of that leaf's own answer.",
        picture(figure, "The tree. The table of rules says the same in words."),
    )


def _rules(rules: pd.DataFrame, trial: Trial) -> str:
    shown = rules.nlargest(MOST_LINES, "samples")
    lines = pd.DataFrame({"Rule": shown["rule"]})
    if trial.is_regression:
        text = "Each row meets one rule. Its estimate stands beside the mean of its test rows."
        lines["Estimate"] = shown["prediction"].map(_amount)
    else:
        text = (
            f"Each row meets one rule. “Stated” is the model's probability of {_event(trial)} for "
            "the rule as a whole, and “observed” is the rate among its test rows."
        )
        lines["Answer"] = shown["prediction"]
        lines["Stated"] = shown["probability"].map(_rate)
    lines["Observed"] = _with_intervals(shown, is_rate=not trial.is_regression)
    lines["Test rows"] = shown["test_samples"]
    return section("The rules", text + _left_out(len(rules), "rules"), html_table(lines))


def _confusion(trial: Trial) -> str:
    is_right = trial.predicted == trial.y
    truth, classes = pd.factorize(trial.y)
    counts = pd.Series(truth).value_counts()
    lines = pd.DataFrame({"Truly": classes, "Test rows": counts}, range(len(classes)))
    answers = np.unique(trial.predicted)
    if len(answers) > _MOST_COLUMNS:
        lines["Answered rightly"] = trial.means(is_right, truth)
    else:
        for answer in answers:
            is_answer = trial.predicted == answer
            count = pd.Series(is_answer).groupby(truth).sum().map("{:,}, or ".format)
            lines[f"Answered “{answer}”"] = count + trial.means(is_answer, truth)
    commonest = np.bincount(truth, trial.weights).argmax()
    text = (
        f"The answer is right for {trial.means(is_right).iloc[0]} of the rows. Always answering "
        f"“{classes[commonest]}” would be right for {trial.means(truth == commonest).iloc[0]}. "
    )
    is_flagged = trial.predicted == trial.label
    if trial.weights[is_flagged].any():
        text += (
            f"The model answers “{trial.label}” for {trial.means(is_flagged).iloc[0]} of the rows, "
            f"and is right for {trial.means(is_right, among=is_flagged).iloc[0]} of those. "
        )
    text += "The table gives counts, and the proportions of each true class."
    text += _left_out(len(lines), "classes")
    return section(
        "Right and wrong answers", text, html_table(lines.nlargest(MOST_LINES, "Test rows"))
    )


def _errors(model: Any, trial: Trial) -> str:
    error = trial.predicted - trial.y
    baseline = model.tree_.prediction[0] - trial.y
    r2 = r2_score(trial.y, trial.predicted, sample_weight=trial.weights)
    return section(
        "Errors",
        f"An estimate is off by {trial.means(abs(error)).iloc[0]} on average. Giving every row the "
        f"training mean would be off by {trial.means(abs(baseline)).iloc[0]}. The mean of estimate "
        f"minus truth is {trial.means(error).iloc[0]}, and R² is {r2:.2f}.",
    )


def _calibration(trial: Trial) -> str:
    # Rows with the same estimate have the same rank, so they stay in one bin.
    rank = pd.Series(trial.stated).rank(pct=True)
    bins = np.ceil(_CALIBRATION_BINS * rank).to_numpy(int)
    stated = evidence(trial.stated, bins, trial.weights)["observed"]
    found = evidence(trial.outcome, bins, trial.weights)
    ax = Figure(figsize=(3.4, 2.0), layout="constrained").subplots()
    ax.vlines(stated, found["low"], found["high"], color=CLASS_COLOURS[0])
    ax.plot(stated, found["observed"], "o", color=CLASS_COLOURS[0], markersize=4)
    ax.axline((stated.mean(), stated.mean()), slope=1, color="grey", linewidth=1, linestyle="--")
    ax.locator_params(nbins=4)
    ax.tick_params(labelsize=8)
    ax.set(xlabel="stated by the model", ylabel="observed")
    what = "estimate" if trial.is_regression else f"probability of {_event(trial)}"
    return section(
        "Calibration",
        f"The test rows are grouped by the model's {what}. If the model can be taken at its word, "
        "nearly every group's interval crosses the dashed line.",
        picture(ax.figure, "What was observed in each group, against what the model stated."),
    )


def _by_group(trial: Trial, groups: Any) -> str:
    if np.shape(groups) != trial.y.shape:
        raise ValueError(
            f"groups has shape {np.shape(groups)}; it must give the group of each of the "
            f"{len(trial.y):,} rows, as a column of X does."
        )
    groups = pd.Series(groups)
    group, names = pd.factorize(groups, use_na_sentinel=False)
    names = ["(missing)" if pd.isna(name) else name for name in names]
    lines = pd.DataFrame({str(groups.name or "Group"): names})
    lines["Test rows"] = np.bincount(group)
    if trial.is_regression:
        error = trial.predicted - trial.y
        lines["Mean of the truth"] = trial.means(trial.y, group)
        lines["Estimate minus truth"] = trial.means(error, group)
        lines["Off by"] = trial.means(abs(error), group)
    elif trial.label is None:
        lines["Answered rightly"] = trial.means(trial.outcome, group)
    else:
        is_flagged = trial.predicted == trial.label
        lines[f"Truly “{trial.label}”"] = trial.means(trial.outcome, group)
        lines[f"Answered “{trial.label}”"] = trial.means(is_flagged, group)
        lines["Sensitivity"] = trial.means(is_flagged, group, among=trial.outcome)
        lines["False positive rate"] = trial.means(is_flagged, group, among=~trial.outcome)
    text = "A small group has wide intervals, and among many groups some will differ by chance."
    if trial.label is not None:
        text += (
            f" Sensitivity is the proportion answered “{trial.label}” among those that truly are. "
            "The false positive rate is that proportion among the others."
        )
    text += _left_out(len(lines), "groups")
    return section("By group", text, html_table(lines.nlargest(MOST_LINES, "Test rows")))


def _event(trial: Trial) -> str:
    return "its answer being right" if trial.label is None else f"“{trial.label}”"


def _left_out(count: int, things: str) -> str:
    if count <= MOST_LINES:
        return ""
    return f" Only the {MOST_LINES} largest of {count:,} {things} are shown."


def _with_intervals(found: pd.DataFrame, is_rate: bool) -> pd.Series:
    """Each line of a table of evidence in words, such as "23% (20% to 26%)"."""
    write = _rate if is_rate else _amount
    found = found.dropna(subset="observed")
    texts = [
        write(mean) if np.isnan(low) else f"{write(mean)} ({write(low)} to {write(high)})"
        for mean, low, high in found[["observed", "low", "high"]].to_numpy()
    ]
    return pd.Series(texts, found.index, dtype=object)


def _rate(proportion: float) -> str:
    """A percentage, with as many decimals as keep a rare event from reading as impossible."""
    nearest_end = 100 * min(proportion, 1 - proportion)
    decimals = max(0, 1 - floor(log10(nearest_end))) if nearest_end > 1e-4 else 0
    return f"{proportion:.{decimals}%}"


def _amount(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"
