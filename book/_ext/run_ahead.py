"""Run the chapters side by side, a core each. Left to itself, Sphinx runs one at a time."""

import gc
import os
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

RUNS = {}  # for each chapter still to be read, the future of its executed text
# By default Python looks for garbage after every 700 new objects. Imports, figures and Sphinx's
# trees make millions that stay, so most of that search is in vain.
PATIENCE = 100_000
PATIENT_KERNEL = f"--IPKernelApp.exec_lines=__import__('gc').set_threshold({PATIENCE})"


def run(notebook, timeout):
    with TemporaryDirectory() as empty:
        client = NotebookClient(
            notebook,
            timeout=timeout,
            coalesce_streams=True,
            extra_arguments=[PATIENT_KERNEL],
            shutdown_kernel="immediate",  # it has nothing to save
        )
        client.execute(cwd=empty)
    notebook.metadata.mystnb = {"execution_mode": "off"}  # so that it is not run again
    return nbformat.writes(notebook)


def start(app, env, docnames):
    pool = ThreadPoolExecutor(min(os.cpu_count(), 4))
    for name in docnames:
        path = str(env.doc2path(name))
        if path.endswith(".ipynb"):
            notebook = nbformat.read(path, as_version=4)
            if any(cell.cell_type == "code" for cell in notebook.cells):
                RUNS[name] = pool.submit(run, notebook, app.config.nb_execution_timeout)


def collect(app, docname, source):
    if docname in RUNS:
        source[0] = RUNS.pop(docname).result()


def abandon(app, error):
    for future in RUNS.values():
        future.cancel()


def setup(app):
    gc.set_threshold(PATIENCE)
    app.connect("env-before-read-docs", start)
    app.connect("source-read", collect)
    app.connect("build-finished", abandon)
