"""The book's two other forms: a notebook in JupyterLab, and the PDF."""

import re
import sys
from pathlib import Path
from unicodedata import normalize

import pytest
import syllabus
from handouts import write_handouts
from helpers.lab import PATIENCE, notebook_tab, run_all
from helpers.small_book import write_small_book
from pdf import filled, print_book
from playwright.sync_api import expect
from pypdf import PdfReader

pytestmark = pytest.mark.site

ROOT = Path(__file__).parents[2]
BOOK = ROOT / "book"
LAB = [sys.executable, "-m", "jupyterlab"]


@pytest.fixture(autouse=True)
def the_settings_of_make_lab(monkeypatch):
    folder = re.search(r'JUPYTER_CONFIG_PATH="\$\(CURDIR\)/(.*)"', (ROOT / "Makefile").read_text())
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(ROOT / folder[1]))


def test_a_slider_redraws_its_picture_in_jupyterlab(tmp_path):
    write_handouts(tmp_path, solutions=True)
    welcome = (
        tmp_path / "welcome.ipynb"
    )  # its comparison of learners need not be repeated ten times
    welcome.write_bytes(welcome.read_bytes().replace(b"range(1, 11)", b"range(1, 3)"))
    with notebook_tab(LAB, tmp_path, welcome.name) as tab:
        run_all(tab)
        explorer = tab.locator(".widget-vbox").first
        picture = explorer.locator("img")
        before = picture.get_attribute("src")
        handle = explorer.get_by_role("slider").first
        at_start = float(handle.get_attribute("aria-valuenow")) == 0
        handle.press("ArrowRight" if at_start else "ArrowLeft")
        expect(picture).not_to_have_attribute("src", before, timeout=PATIENCE)
        assert picture.evaluate("async image => (await image.decode(), image.naturalWidth)") > 0


def test_links_quizzes_and_solutions_work_in_the_jupyterlab_of_make_lab(tmp_path):
    write_handouts(tmp_path / "mine", solutions=True, root=write_small_book(tmp_path / "small"))
    with notebook_tab(LAB, tmp_path / "mine", "02-thirds.ipynb", height=1200) as tab:
        tab.get_by_role("link", name="Theorem 1.1").click()
        tab.locator("blockquote mjx-container[display]").wait_for()
        for summary, text in (("(a)", "A larger denominator"), ("Show the solution", "Use (1.1)")):
            fold = tab.locator("summary", has_text=summary)
            fold.wait_for()
            inside = tab.locator(".jp-MarkdownOutput p", has_text=text)
            expect(inside).to_be_hidden()
            fold.click()
            expect(inside).to_be_visible()


def letters(text):
    """The text without its spaces, and with ligatures spelt out."""
    return re.sub(r"\s", "", normalize("NFKC", text))


def test_the_pdf_has_true_contents_open_solutions_and_no_link_to_the_server(built_site, tmp_path):
    """Three chapters of different parts and a reference page, since the whole takes minutes."""
    chapters = [chapter for chapter in syllabus.chapters() if chapter.number in (1, 7, 17)]
    names = [chapter.name for chapter in chapters]
    print_book(built_site, tmp_path / "book.pdf", only=[*names, "sql"])
    book = PdfReader(tmp_path / "book.pdf")
    pages = [letters(page.extract_text()) for page in book.pages]
    contents = normalize("NFKC", book.pages[0].extract_text()).replace(" ", "")
    assert "Contents" in contents
    for chapter in chapters:
        heading = letters(f"{chapter.number}.{chapter.title}")
        number = re.search(rf"{re.escape(heading)}(\d+)", contents)[1]
        page = pages[int(number)]  # its number is drawn first or last, by Chromium's version
        assert page.startswith(number + heading) or re.fullmatch(
            f"{re.escape(heading)}.*{number}", page
        )
    assert [i for i, page in enumerate(book.pages) if filled(page) < 0.15] == []
    passed = sum(
        (BOOK / f"{name}.ipynb").read_text("utf-8").count("Correct: your") for name in names
    )
    assert "".join(pages).count("Correct:your") == passed > 0  # printed only inside solutions
    links = [link.get_object() for page in book.pages for link in page.annotations or []]
    assert not any("127.0.0.1" in link.get("/A", {}).get("/URI", "") for link in links)
