"""Tasks, the loss of a learner on one, and the loop over many.

A *task* is a dataset in two parts. A learner grows its tree on the training part, and its *loss*
is measured on the test part: the ``"error"`` is the proportion of rows that it gets wrong, and the
``"balanced_error"`` is that share within each test class, averaged over those classes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.model_selection import train_test_split
from tqdm import tqdm

from dtexplain.arguments import one_of
from dtexplain.estimators.targets import check_index
from dtexplain.tree import Array

LossName: TypeAlias = Literal["error", "balanced_error"]
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False, repr=False)
class Task:
    """Training rows and test rows, in any form that the estimators take.

    >>> task = Task([[0], [1]], ["a", "b"], [[0], [0], [0], [1]], ["a", "a", "a", "b"])
    >>> task.loss(["a", "a", "a", "a"]), task.loss(["a", "a", "a", "a"], "balanced_error")
    (0.25, 0.5)
    """

    X_train: Any
    y_train: Any
    X_held_out: Any
    y_held_out: Any

    def __post_init__(self) -> None:
        check_index(self.X_train, y=self.y_train)
        check_index(self.X_held_out, y=self.y_held_out)
        for part in ("train", "held_out"):
            rows = np.shape(getattr(self, f"X_{part}"))
            labels = np.shape(getattr(self, f"y_{part}"))
            if len(rows) != 2 or labels != rows[:1] or not rows[0]:
                raise ValueError(
                    f"X_{part} has shape {rows} and y_{part} has shape {labels}; a task needs "
                    "a table of one row or more, and a label for each row."
                )

    def __repr__(self) -> str:
        return f"Task({len(self.y_train)} training rows, {len(self.y_held_out)} held out)"

    @classmethod
    def split(cls, X: Any, y: Any, held_out: float = 0.3, random_state: int = 0) -> Task:
        """Make a task of one dataset.

        Parameters
        ----------
        X, y : The rows and their labels.
        held_out : The proportion of each class that is held out, at random.
        random_state : The seed.

        Returns
        -------
        The task.
        """
        check_index(X, y=y)
        X_train, X_held_out, y_train, y_held_out = train_test_split(
            X, y, test_size=held_out, stratify=y, random_state=random_state
        )
        return cls(X_train, y_train, X_held_out, y_held_out)

    def costs(self, loss: LossName = "error") -> Array:
        """What a mistake on each test row adds to the loss. The costs sum to 1."""
        one_of("error", "balanced_error").check("loss", loss)
        if loss == "error":
            return np.full(len(self.y_held_out), 1 / len(self.y_held_out))
        _, codes, counts = np.unique(self.y_held_out, return_inverse=True, return_counts=True)
        return np.asarray(1 / (len(counts) * counts[codes]))

    def loss(self, predictions: ArrayLike, loss: LossName = "error") -> float:
        """The loss of the given labels for the test rows."""
        return float(self.costs(loss)[np.asarray(predictions) != np.asarray(self.y_held_out)].sum())

    def fit(self, estimator: Any, **parameters: Any) -> Any:
        """A copy of the estimator, with the given parameters, fitted to the training rows."""
        return clone(estimator).set_params(**parameters).fit(self.X_train, self.y_train)


def over_tasks(
    function: Callable[[Task], Result], tasks: Sequence[Task], n_jobs: int | None, progress: bool
) -> list[Result]:
    """Call a function on each task through joblib, with a progress bar if asked."""
    if not isinstance(tasks, Sequence) or not tasks or not all(isinstance(t, Task) for t in tasks):
        raise ValueError(
            f"tasks is {tasks!r:.60}; it must be a list of one Task or more, such as "
            "[Task.split(X, y)] or digit_tasks().tuning."
        )
    results = Parallel(n_jobs, return_as="generator")(delayed(function)(task) for task in tasks)
    return list(tqdm(results, total=len(tasks), unit="task", leave=False, disable=not progress))


def judge(
    estimator: Any,
    tasks: Sequence[Task],
    *,
    loss: LossName = "error",
    n_jobs: int | None = None,
    progress: bool = True,
) -> Array:
    """Fit a classifier to each task, and test it there.

    Parameters
    ----------
    estimator : Any scikit-learn classifier.
    tasks : The tasks.
    loss : "error" or "balanced_error".
    n_jobs, progress : How many tasks joblib fits at once, and whether to show a bar.

    Returns
    -------
    The test loss on each task.
    """

    def loss_on(task: Task) -> float:
        return task.loss(task.fit(estimator).predict(task.X_held_out), loss)

    return np.array(over_tasks(loss_on, tasks, n_jobs, progress))
