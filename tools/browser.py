"""Debian's Chromium, and a loopback server that shows it a built site under a sub-path."""

import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import sync_playwright

SUB_PATH = "/courses/trees/"  # GitHub Pages, too, serves a site below the root
PHONE = {"width": 390, "height": 740}
LAPTOP = {"width": 1280, "height": 800}
HEADLESS_SHELL = "chromium-headless-shell"  # the same engine, without the cost of a window
FLAGS = [
    "--disable-quic",
    "--disable-gpu",  # without a screen it is imitated, which is slower than doing without
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # nothing outside can be reached
    "--no-proxy-server",
    "--process-per-site",  # so that a new tab finds the site's scripts and styles compiled
]


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/favicon.ico":  # the browser asks the host for this of its own accord
            self.send_response(204)
            self.end_headers()
        else:
            super().do_GET()

    def translate_path(self, path):
        inside = path.startswith(SUB_PATH)
        return super().translate_path(path.removeprefix(SUB_PATH)) if inside else ""

    def log_message(self, *args):
        pass


@contextmanager
def serve(folder):
    """Serve a folder, and give its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        finally:
            server.shutdown()


@contextmanager
def chromium():
    """Start the browser that CHROMIUM names, by default the Chromium on the PATH."""
    usual = HEADLESS_SHELL if shutil.which(HEADLESS_SHELL) else "chromium"
    name = os.environ.get("CHROMIUM", usual)
    program = shutil.which(name)
    if program is None:
        raise FileNotFoundError(f"No {name} found. Install Chromium, or set CHROMIUM to its path.")
    root = hasattr(os, "geteuid") and os.geteuid() == 0  # as root it cannot start its sandbox
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, chromium_sandbox=not root, args=FLAGS
        )


def visit(page, address):
    """Open a page and wait for its maths and fonts (see book.js)."""
    page.set_default_timeout(120_000)  # a chapter of proofs is slow on a busy machine
    page.goto(address)
    page.evaluate("window.pageSettled")


def settle(page):
    """Wait while the page's script answers a change of layout, which takes two frames."""
    page.evaluate(
        "async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame) }"
    )


def open_solutions(page):
    page.evaluate(
        "document.querySelectorAll('.toggle-hidden').forEach(box =>"
        " box.classList.remove('toggle-hidden'))"
    )


def open_result_tables(page):
    page.locator(".tag_result-table.tag_hide-cell > details").evaluate_all(
        "folds => folds.forEach(fold => fold.open = true)"
    )
