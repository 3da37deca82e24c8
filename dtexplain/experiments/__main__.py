"""Rerun the book's studies. With no study named, rerun the SER-DT paper and print its tables.

Each finished job is kept in the folder, so a second call carries on where the first one stopped.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from dtexplain import datasets
from dtexplain.experiments import published_tables as tables
from dtexplain.experiments import store
from dtexplain.experiments.protocol import SEEDS, load
from dtexplain.experiments.store import Study
from dtexplain.experiments.studies import (
    estimates,
    noisy,
    optimal,
    prior,
    rivals,
    ser_dt,
    short_rules,
    tuning,
)
from dtexplain.experiments.studies.ser_dt import EXAMPLES, FACTORS, LEARNERS, RUNS, SHAPES, jobs
from dtexplain.messages import warn

_MODULES = (ser_dt, rivals, tuning, prior, short_rules, estimates, noisy, optimal)
STUDIES: dict[str, Study] = {study.name: study for each in _MODULES for study in each.STUDIES}
_FIGURES = (2, *range(5, 19))


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = _parser()
    options = parser.parse_args(argv)
    _check(parser, options)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: print(message, file=sys.stderr)
        try:
            results = {study.name: _run(study, options) for study in _studies(options)}
        except KeyboardInterrupt:
            print("\nStopped. Run the same command again to carry on.", file=sys.stderr)
            return 130
        except OSError as error:
            parser.exit(1, f"{error}\n")
    if all(rows.empty for rows in results.values()):
        parser.exit(1, "Nothing was run: no job fits the choice, or its data could not be had.\n")
    if not options.studies:
        _report(results, options.tables or ([] if options.figures else tables.TABLES))
    files = ", ".join(f"{name}.csv" for name, rows in results.items() if not rows.empty)
    also = f", and in {store.SHIPPED}" if options.ship else ""
    print(f"Wrote {files} in {options.folder}{also}")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m dtexplain.experiments", description=__doc__)
    add = parser.add_argument
    add("studies", nargs="*", metavar="STUDY", help=f"any of {', '.join(STUDIES)}")
    add("--tables", nargs="+", type=int, choices=tables.TABLES, metavar="N", help="1 to 14")
    add("--figures", nargs="+", type=int, choices=_FIGURES, metavar="N", help="2, or 5 to 18")
    add("--datasets", nargs="+", metavar="NAME", help='for example: iris "dry bean"')
    add("--seeds", nargs="+", type=int, metavar="N", help="default: 1 to 10")
    add("--folder", type=Path, default=Path("dtexplain-results"), help="default: %(default)s")
    add("--n-jobs", type=int, default=-1, metavar="N", help="jobs at once; default: one per core")
    add("--offline", action="store_true", help="download nothing; leave out what is not here")
    add("--ship", action="store_true", help="also rewrite the results inside the package")
    return parser


def _check(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    if unknown := [name for name in options.studies if name not in STUDIES]:
        parser.error(f"no study is named {unknown[0]!r}; choose from {list(STUDIES)}")
    named = [job for name in options.studies for job in STUDIES[name].jobs]
    known = {job.get("dataset") for job in named} or {*datasets.PAPER_DATASETS, "generated poker"}
    if unknown := [name for name in options.datasets or () if name not in known]:
        parser.error(f"--datasets {unknown[0]!r} is not one of {sorted(filter(None, known))}")
    if not all(0 <= seed < 2**32 for seed in options.seeds or ()) or not options.n_jobs:
        parser.error("--seeds must be from 0 to 4294967295, and --n-jobs cannot be 0")
    if options.studies and (options.tables or options.figures):
        parser.error("--tables and --figures choose from the default run; name no study with them")
    if options.ship and (options.tables or options.figures or options.datasets or options.seeds):
        parser.error("--ship rewrites whole studies: give no tables, figures, datasets or seeds")


def _studies(options: argparse.Namespace) -> list[Study]:
    """The studies to run, each with the chosen jobs only."""
    if options.studies or options.ship:
        chosen = {"dataset": options.datasets, "seed": options.seeds}
        named = [STUDIES[name] for name in options.studies] or ser_dt.STUDIES
        return [study.where(**{k: v for k, v in chosen.items() if v}) for study in named]
    everything = not (options.tables or options.figures)
    numbers = list(tables.TABLES) if everything else options.tables or []
    figures = set(_FIGURES if everything else options.figures or ())
    wanted = set(tables.published().query("table in @numbers")["learner"])
    if "faulty EC²" in wanted:  # the proper score is shown beside it
        wanted.add("EC²")
    if 2 in figures:
        wanted |= {*FACTORS.values(), "CART"}
    if figures & set(range(5, 13)):
        wanted |= {"SER-DT", "CART"}
    names = options.datasets or _paper_datasets(not options.offline)
    learners = [name for name in LEARNERS if name in wanted]
    return [
        replace(SHAPES, jobs=[{"dataset": name} for name in names if 2 in numbers]),
        EXAMPLES.where(dataset=names if max(figures, default=0) >= 13 else []),
        replace(RUNS, jobs=jobs(names, options.seeds or SEEDS, learners)),
    ]


def _paper_datasets(download: bool) -> list[str]:
    """The paper's datasets, with generated hands in place of poker hand if that cannot be had."""
    try:
        load("poker hand", download=download)
    except datasets.DatasetUnavailableError as error:
        warn(f"Left out poker hand; generated poker stands in. {error}")
        return [name.replace("poker hand", "generated poker") for name in datasets.PAPER_DATASETS]
    return list(datasets.PAPER_DATASETS)


def _run(study: Study, options: argparse.Namespace) -> pd.DataFrame:
    if not study.jobs:
        return pd.DataFrame()
    if options.ship:  # a shipped study is whole, so missing data is an error
        for name in {job["dataset"] for job in study.jobs if "dataset" in job}:
            study.load(name, download=not options.offline)
    rows = store.run(study, options.folder, n_jobs=options.n_jobs, download=not options.offline)
    if options.ship:
        for suffix in ("csv", "json"):
            shutil.copy(options.folder / f"{study.name}.{suffix}", store.SHIPPED)
    return rows


def _report(results: dict[str, pd.DataFrame], numbers: Sequence[int]) -> None:
    """Print the tables, and how many of their cells agree with the paper's."""
    for number in numbers:
        rows = results[SHAPES.name if number == 2 else RUNS.name]
        if not rows.empty:
            note = ": SER-DT's time as a multiple of CART's" if number == 4 else ""
            text = tables.table(number, rows).to_string(float_format="{:.2f}".format, na_rep="-")
            print(f"\nTable {number}{note}\n{text}")
    if (runs := results[RUNS.name]).empty:
        return
    if "generated poker" in set(runs["dataset"]):
        print("\nGenerated poker stands beside the paper's poker hand, and is in no mean or count.")
    if set(runs["seed"]) != set(SEEDS):
        print("\nThe paper's cells are means over seeds 1 to 10, and these are not.")
    elif not (cells := tables.agreement(runs).query("table in @numbers")).empty:
        print(f"\n{cells['agrees'].sum()} of {len(cells)} cells agree within {tables.TOLERANCE}.")


if __name__ == "__main__":
    sys.exit(main())
