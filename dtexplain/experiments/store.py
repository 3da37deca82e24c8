"""Studies: how their jobs run, resume and ship.

A *job* is a few named settings. A *study* is a name, a list of jobs, and a function from a job to
rows of results. joblib keeps each finished job under a hash of all that could change its rows: the
settings, the data, the code and the versions beneath it. So an interrupted run loses no finished
job, and a changed one never meets a stale result.
"""

from __future__ import annotations

import inspect
import json
import math
import os
import platform
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias

import joblib
import pandas as pd
from tqdm import tqdm

from dtexplain import __version__, datasets
from dtexplain.messages import warn

Job: TypeAlias = Mapping[str, Any]
Row: TypeAlias = dict[str, str]  # a line of a results file, by column

SHIPPED = Path(__file__).with_name("results")
_LIBRARY = Path(__file__).parents[1]


@dataclass(frozen=True)
class Study:
    """A named list of jobs, and the function that does one.

    Attributes
    ----------
    name : Names the study's files.
    jobs : Each is a dict of text, numbers or None, and its settings begin each of its rows.
    do : A deterministic function from a job to its rows, each a dict of plain values. A column
        named ``seconds`` may differ from run to run. Its file and this library count as the code.
    load : Called as ``load(job["dataset"], download=...)`` for the data that a job depends on.
    """

    name: str
    jobs: Sequence[Job]
    do: Callable[[Job], Iterable[Mapping[str, Any]]]
    load: Callable[..., object] = datasets.load

    def where(self, **allowed: Any) -> Study:
        """The study with only those jobs whose settings are among the given lists of values."""
        jobs = [job for job in self.jobs if all(job.get(k) in v for k, v in allowed.items())]
        return replace(self, jobs=jobs)


def run(
    study: Study,
    folder: str | os.PathLike[str],
    *,
    n_jobs: int | None = None,
    download: bool = True,
    progress: bool = True,
) -> pd.DataFrame:
    """Do the jobs that ``folder`` does not hold yet.

    Parameters
    ----------
    study : The jobs. Those whose data cannot be had are left out, with a warning that says why.
    folder : Where finished jobs are kept. The rows are also written to ``<name>.csv`` there, beside
        ``<name>.json`` with the versions.
    n_jobs, progress : How many jobs joblib runs at once, and whether to show a bar.
    download : If False, use only the data on this machine.

    Returns
    -------
    The rows of all the jobs, in order.
    """
    # The workers do not write to the cache themselves, since a cluster's may not share our disk.
    kept = joblib.Memory(Path(folder, "jobs", study.name), verbose=0).cache(_kept, ignore=["rows"])
    jobs = _by_key(study, download)
    found = {key: kept(key, None) for key in jobs if kept.check_call_in_cache(key, None)}
    calls = []
    for key, job in jobs.items():
        if found.get(key) is None:
            if key in found:
                warn(f"The saved job {job} of {study.name} is damaged, so it is done again.")
            calls.append(joblib.delayed(_keyed_rows)(key, study.do, job))
    for key, rows in in_parallel(calls, study.name, n_jobs, progress, len(jobs) - len(calls)):
        kept.call(key, rows)
        found[key] = rows
    table = pd.DataFrame([row for key in jobs for row in found[key]])
    if table.empty:
        return table
    table.to_csv(Path(folder, f"{study.name}.csv"), index=False, lineterminator="\n")
    Path(folder, f"{study.name}.json").write_text(json.dumps(_versions(), indent=2) + "\n")
    return stored(study.name, folder)


def _kept(key: str, rows: list[Row] | None) -> list[Row] | None:
    """Cached by its key alone, this gives back the rows that it was last made to take."""
    return rows


def in_parallel(
    calls: Sequence[Any], title: str, n_jobs: int | None, progress: bool, done: int = 0
) -> Iterator[Any]:
    """The results of joblib's delayed calls, each as soon as it is ready."""
    parallel = joblib.Parallel(n_jobs, return_as="generator_unordered", batch_size=1)
    total = done + len(calls)
    yield from tqdm(parallel(calls), title, total, initial=done, unit="job", disable=not progress)


def stored(name: str, folder: str | os.PathLike[str] = SHIPPED) -> pd.DataFrame:
    """The results of a study.

    Parameters
    ----------
    name : The study.
    folder : Where a run wrote them. By default, they are those that ship with the package.

    Returns
    -------
    The rows of every job, each of which begins with its job's settings.
    """
    return pd.read_csv(_file(name, folder), keep_default_na=False, na_values=[""])


def stored_versions(name: str, folder: str | os.PathLike[str] = SHIPPED) -> dict[str, str]:
    """What made a study's rows.

    Parameters
    ----------
    name, folder : As in `stored`.

    Returns
    -------
    The versions of Python and of the packages, by name.
    """
    return dict(json.loads(_file(name, folder).with_suffix(".json").read_text()))


def drift(study: Study, folder: str | os.PathLike[str] = SHIPPED) -> list[str]:
    """Redo a study's jobs, and compare their rows with those that are stored.

    Parameters
    ----------
    study : The jobs to redo. Choose them with `Study.where`.
    folder : As in `stored`.

    Returns
    -------
    A description of each value that differs in its first six digits. An empty list means that code
    and results agree.
    """
    if not study.jobs:
        raise ValueError(
            f"No job of the study {study.name!r} is chosen, so nothing can be checked."
        )
    rows = pd.read_csv(_file(study.name, folder), dtype=str, na_filter=False).to_dict("records")
    found = []
    for job in study.jobs:
        settings = _as_text(job).items()
        old = [row for row in rows if settings <= row.items()]
        new = _rows(study.do, job)
        if len(old) != len(new):
            found.append(f"{job}: {len(old)} rows are stored and {len(new)} computed")
        found += [
            f"{job}: {column} is stored as {before.get(column)} and computed as {value}"
            for before, after in zip(old, new)
            for column, value in after.items()
            if column != "seconds" and not _same(before.get(column, ""), value)
        ]
    return found


def _by_key(study: Study, download: bool) -> dict[str, Job]:
    """The jobs whose data can be had, each under the hash of all that its rows depend on."""
    data: dict[str | None, str | None] = {None: None}  # a job need not name a dataset
    for name in dict.fromkeys(job["dataset"] for job in study.jobs if "dataset" in job):
        try:
            data[name] = joblib.hash(study.load(name, download=download))
        except datasets.DatasetUnavailableError as error:
            warn(f"Left out {name}. {error}")
    library = [file.read_bytes() for file in sorted(_LIBRARY.rglob("*.py"))]
    code = joblib.hash([library, inspect.findsource(study.do)[0], _versions()])
    # As JSON, since a pickle's hash would also depend on which equal strings are one object.
    return {
        joblib.hash(json.dumps([_as_text(job), data[job.get("dataset")], code])): job
        for job in study.jobs
        if job.get("dataset") in data
    }


def _versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("numpy", "scipy", "pandas", "scikit-learn")}
    return {"dtexplain": __version__, "python": platform.python_version(), **packages}


def _rows(do: Callable[[Job], Iterable[Mapping[str, Any]]], job: Job) -> list[Row]:
    return [_as_text({**job, **row}) for row in do(job)]


def _keyed_rows(key: str, do: Any, job: Job) -> tuple[str, list[Row]]:
    return key, _rows(do, job)


def _as_text(values: Mapping[str, Any]) -> Row:
    return {column: _cell(value) for column, value in values.items()}


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _same(a: str, b: str) -> bool:
    try:
        return a == b or math.isclose(float(a), float(b), rel_tol=1e-6, abs_tol=1e-12)
    except ValueError:
        return False


def _file(name: str, folder: str | os.PathLike[str]) -> Path:
    names = sorted(path.stem for path in Path(folder).glob("*.csv"))
    if name not in names:
        raise ValueError(f"name={name!r} is not a study in {folder}; choose from {names}.")
    return Path(folder, f"{name}.csv")
