"""The built site in Chromium, served on loopback under a sub-path."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from browser import LAPTOP, chromium, serve, visit
from playwright.sync_api import Browser, BrowserContext

PAGES = re.findall(r"(?:file|root): (\S+)", (Path(__file__).parents[2] / "_toc.yml").read_text())


@dataclass
class Site:
    address: str
    browser: Browser
    window: BrowserContext  # its tabs share a cache, so that scripts are compiled once

    @contextmanager
    def tab(self, path, viewport=LAPTOP, color_scheme="light"):
        """A tab at a path, and a list of what goes wrong in it."""
        faults = []

        def note_outside(request):
            if not request.url.startswith((self.address, "data:", "blob:")):
                faults.append(f"outside request: {request.url}")

        with self.window.new_page() as tab:
            tab.set_viewport_size(viewport)
            tab.emulate_media(color_scheme=color_scheme)
            tab.on("request", note_outside)
            tab.on("pageerror", lambda error: faults.append(f"script error: {error}"))
            tab.on("console", lambda line: line.type == "error" and faults.append(line.text))
            tab.on("response", lambda got: got.status >= 400 and faults.append(f"no {got.url}"))
            visit(tab, self.address + path)
            tab.set_default_timeout(30_000)
            yield tab, faults


@contextmanager
def served(folder):
    with serve(folder) as address, chromium() as browser:
        window = browser.new_context(has_touch=True, reduced_motion="reduce")
        window.new_page().goto(f"{address}_static/book.css")  # it keeps the tabs' process alive
        yield Site(address, browser, window)
