"""JupyterLab on loopback, and a notebook open in it."""

import json
import os
import secrets
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from browser import chromium

PATIENCE = 240_000  # milliseconds
OPTIONS = [
    *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
    "--LabApp.news_url=",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"


@contextmanager
def server(command, folder):
    """Start JupyterLab with no user's settings, and give its address and token."""
    with TemporaryDirectory() as scratch:
        runtime = Path(scratch)
        token = secrets.token_hex()
        private = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
        environment = os.environ | dict.fromkeys(private, scratch) | {"JUPYTER_TOKEN": token}
        with subprocess.Popen([*command, *OPTIONS], cwd=folder, env=environment) as process:
            try:
                deadline = time.monotonic() + PATIENCE / 1000
                while not list(runtime.glob("jpserver-*-open.html")):
                    assert process.poll() is None and time.monotonic() < deadline
                    time.sleep(0.2)
                yield json.loads(next(runtime.glob("jpserver-*.json")).read_text())["url"], token
            finally:
                process.terminate()


@contextmanager
def notebook_tab(command, folder, name, height=6000):
    """A tab that shows the notebook, with its kernel ready. Only what is in view is drawn."""
    with server(command, folder) as (address, token), chromium() as browser:
        tab = browser.new_page(viewport={"width": 1200, "height": height}, reduced_motion="reduce")
        tab.set_default_timeout(PATIENCE)
        tab.route(lambda url: not url.startswith(address), lambda route: route.abort())
        tab.goto(f"{address}lab/tree/{name}?token={token}")
        tab.wait_for_function(IDLE, polling=200)  # by default it would draw frame after frame
        yield tab


def run_all(tab):
    """Run every cell, and give the outputs."""
    tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    cells = tab.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
    return [output for cell in cells for output in cell.get("outputs", [])]
