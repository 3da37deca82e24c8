"""What the report says.

Each of its figures is a mean over some of the test rows, with an interval, so all of them come
from :func:`~dtexplain.explain.evidence.evidence`.
"""

from __future__ import annotations

from math import floor, log10
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import r2_score

from dtexplain.columns import renamed
from dtexplain.explain.evidence import Trial, evidence
from dtexplain.explain.text import html_table
from dtexplain.plot import CLASS_COLOURS, plot_tree
from dtexplain.report.markup import Report, picture, section
from dtexplain.tree import Array

MOST_LINES = 24  # of rules, groups or classes; those with the most rows are shown
_MOST_COLUMNS = 6  # of predicted classes; past this, only the right answers are counted
_CALIBRATION_BINS = 8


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
    lines = pd.DataFrame({"Rule": rules.rule})
    if trial.is_regression:
        text = "Each row meets one rule. Its estimate stands beside the mean of its test rows."
        lines["Estimate"] = rules.prediction.map(_amount)
    else:
        text = (
            f"Each row meets one rule. “Stated” is the model's probability of {_event(trial)} for "
            "the rule as a whole, and “observed” is the rate among its test rows."
        )
        lines["Answer"] = rules.prediction
        lines["Stated"] = rules.probability.map(_rate)
    lines["Observed"] = _with_intervals(rules, trial.outcome)
    lines["Test rows"] = rules.test_samples
    return _listing("The rules", text, lines, rules.samples, "rules")


def _confusion(trial: Trial) -> str:
    is_right = trial.predicted == trial.y
    truth, lines = _counted("Truly", trial.y)
    answers = np.unique(trial.predicted)
    if len(answers) > _MOST_COLUMNS:
        lines["Answered rightly"] = _means(trial, is_right, truth)
    else:
        for answer in answers:
            is_answer = trial.predicted == answer
            count = pd.Series(is_answer).groupby(truth).sum().map("{:,}, or ".format)
            lines[f"Answered “{answer}”"] = count + _means(trial, is_answer, truth)
    commonest = np.bincount(truth, trial.weights).argmax()
    text = (
        f"The answer is right for {_mean(trial, is_right)} of the rows. Always answering "
        f"“{lines.Truly[commonest]}” would be right for {_mean(trial, truth == commonest)}. "
    )
    is_flagged = trial.predicted == trial.label
    if trial.weights[is_flagged].any():
        text += (
            f"The model answers “{trial.label}” for {_mean(trial, is_flagged)} of the rows, and is "
            f"right for {_mean(trial, is_right, among=is_flagged)} of those. "
        )
    text += "The table gives counts, and the proportions of each true class."
    return _listing("Right and wrong answers", text, lines, lines["Test rows"], "classes")


def _errors(model: Any, trial: Trial) -> str:
    error = trial.predicted - trial.y
    baseline = model.tree_.prediction[0] - trial.y
    r2 = r2_score(trial.y, trial.predicted, sample_weight=trial.weights)
    return section(
        "Errors",
        f"An estimate is off by {_mean(trial, abs(error))} on average. Giving every row the "
        f"training mean would be off by {_mean(trial, abs(baseline))}. The mean of estimate minus "
        f"truth is {_mean(trial, error)}, and R² is {r2:.2f}.",
    )


def _calibration(trial: Trial) -> str:
    # Rows with the same estimate have the same rank, so they stay in one bin.
    rank = pd.Series(trial.stated).rank(pct=True)
    bins = np.ceil(_CALIBRATION_BINS * rank).to_numpy(int)
    stated = evidence(trial.stated, bins, trial.weights).observed
    found = evidence(trial.outcome, bins, trial.weights)
    ax = Figure(figsize=(3.4, 2.0), layout="constrained").subplots()
    ax.vlines(stated, found.low, found.high, color=CLASS_COLOURS[0])
    ax.plot(stated, found.observed, "o", color=CLASS_COLOURS[0], markersize=4)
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
    group, lines = _counted(str(groups.name or "Group"), groups)
    text = "A small group has wide intervals, and among many groups some will differ by chance."
    label = trial.label
    outcome = trial.outcome
    if trial.is_regression:
        error = trial.predicted - outcome
        lines["Mean of the truth"] = _means(trial, outcome, group)
        lines["Estimate minus truth"] = _means(trial, error, group)
        lines["Off by"] = _means(trial, abs(error), group)
    elif label is None:
        lines["Answered rightly"] = _means(trial, outcome, group)
    else:
        is_flagged = trial.predicted == label
        lines[f"Truly “{label}”"] = _means(trial, outcome, group)
        lines[f"Answered “{label}”"] = _means(trial, is_flagged, group)
        lines["Sensitivity"] = _means(trial, is_flagged, group, among=outcome)
        lines["False positive rate"] = _means(trial, is_flagged, group, among=~outcome)
        text += (
            f" Sensitivity is the proportion answered “{label}” among those that truly are. The "
            "false positive rate is that proportion among the others."
        )
    return _listing("By group", text, lines, lines["Test rows"], "groups")


# What the sections share


def _event(trial: Trial) -> str:
    return "its answer being right" if trial.label is None else f"“{trial.label}”"


def _counted(title: str, values: Any) -> tuple[Array, pd.DataFrame]:
    """Each row's number among the different values, and a table with a line for each of those."""
    group, names = pd.factorize(values, use_na_sentinel=False)
    names = ["(missing)" if pd.isna(name) else name for name in names]
    return group, pd.DataFrame({title: names, "Test rows": np.bincount(group)})


def _listing(heading: str, text: str, lines: pd.DataFrame, sizes: pd.Series, things: str) -> str:
    """A section that ends in a table of some things, the largest first."""
    if len(lines) > MOST_LINES:
        text += f" Only the {MOST_LINES} largest of {len(lines):,} {things} are shown."
    return section(heading, text, html_table(lines.loc[sizes.nlargest(MOST_LINES).index]))


def _means(trial: Trial, values: Array, groups: Any, among: Any = True) -> pd.Series:
    """The mean of ``values`` in each group, in words. The mask ``among`` picks the rows."""
    return _with_intervals(evidence(values, groups, trial.weights * among), values)


def _mean(trial: Trial, values: Array, among: Any = True) -> Any:
    """The same, with all the rows in one group."""
    return _means(trial, values, 0, among)[0]


def _with_intervals(found: pd.DataFrame, values: Array) -> pd.Series:
    """Each line of the evidence on some values in words, such as "23% (20% to 26%)"."""
    write = _rate if values.dtype == bool else _amount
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
