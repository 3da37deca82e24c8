"""Every page of the built site in Chromium. One load of a page serves all its tests.

Its links, maths and explorers are read in the dark theme. Then it turns light, for its layout on a
laptop and a phone. Last, axe-core reads it in both themes.
"""

import re
from functools import cache
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urldefrag

import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import LAPTOP, PHONE, open_result_tables, open_solutions, settle
from helpers.pages import ROOT
from helpers.site_pages import PAGES, served
from PIL import Image

pytestmark = pytest.mark.site

PROSE = """article => {
  const copy = article.cloneNode(true);
  copy.querySelectorAll("pre, code, mjx-container, .cell_output table").forEach(e => e.remove());
  return copy.textContent;
}"""
# Elements whose text has a contrast below 3:1 with the nearest opaque background.
FAINT = """elements => elements.filter(element => {
  const parts = colour => colour.match(/[\\d.]+/g).map(Number);
  const linear = part => part <= 10 ? part / 3295 : ((part / 255 + 0.055) / 1.055) ** 2.4;
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const ground = box => parts(getComputedStyle(box).backgroundColor);
  let box = element;
  while (box.parentElement && (ground(box)[3] ?? 1) < 0.9) box = box.parentElement;
  const ratio = light(parts(getComputedStyle(element).color)) / light(ground(box));
  return Math.max(ratio, 1 / ratio) < 3;
}).map(element => element.outerHTML.slice(0, 200))"""
# For each control of each explorer, what is shown at each of its positions.
FRAMES = """controls => controls.map(control => {
  const start = control.value, count = control.options?.length ?? Number(control.max) + 1;
  const choose = position => {
    control.value = position;
    control.dispatchEvent(new Event("input", {bubbles: true}));
    const frames = control.closest(".explorer").querySelectorAll("[data-frame]:not([hidden])");
    const label = control.selectedOptions?.[0] ?? control.parentElement.querySelector(".chosen");
    const {alt, src} = frames[0].querySelector("img");
    const setting = `${control.ariaLabel} = ${label.textContent}`;
    return {frames: frames.length, setting, alt, src};
  };
  const seen = Array.from({length: count}, (_, position) => choose(position));
  choose(start);
  return seen.map(({src, ...rest}) => ({...rest, picture: seen.findIndex(s => s.src === src)}));
})"""
PICTURES = """images => images.map(image => {
  const {filter, backgroundColor} = getComputedStyle(image);
  return {alt: image.alt, width: image.naturalWidth, look: [filter, backgroundColor]};
})"""
# Boxes with more in them than they show, and whether a reader is told and can scroll to the rest.
OVERFLOWING = """article => [...article.querySelectorAll(":not(mjx-container *, svg *, pre *)")]
  .filter(box => box.scrollWidth > box.clientWidth + 2 && box.clientWidth && box.checkVisibility())
  .filter(box => getComputedStyle(box).overflowX !== "visible" && !box.matches("select"))
  .map(box => ({
    signed: getComputedStyle(box).overflowX === "auto" && box.tabIndex === 0
      && getComputedStyle(box, "::before").content.includes("Scroll"),
    code: box.matches("pre"),
    output: box.matches(".cell_output .output pre"),
    what: `${box.tagName}.${box.className} ${box.textContent.trim().slice(0, 80)}`,
  }))"""
# Formulas and tables that begin to the left of their box, where no scrolling reaches.
LOST_START = """all => all.filter(e => e.checkVisibility() && e.getBoundingClientRect().left
  < e.parentElement.getBoundingClientRect().left - 2).map(e => e.parentElement.textContent)"""
# Controls whose name breaks within a word, or that move when any control beside them is set.
UNSTEADY = """explorers => explorers.flatMap(explorer => {
  const controls = [...explorer.querySelectorAll("input, select")];
  const places = () => JSON.stringify(controls.map(control => {
    const {x, y, width} = control.getBoundingClientRect();
    return [x, y - explorer.getBoundingClientRect().y, width].map(Math.round);
  }));
  const start = places();
  return controls.filter(control => {
    const name = new Range();
    name.selectNodeContents(control.parentElement.firstChild);
    let unsteady = name.getClientRects().length > `${name}`.split(" ").length;
    const last = control.options ? control.length - 1 : Number(control.max);
    for (const position of [...Array(last + 1).keys(), control.value]) {
      control.value = position;
      control.dispatchEvent(new Event("input", {bubbles: true}));
      unsteady ||= places() !== start;
    }
    return unsteady;
  }).map(control => control.ariaLabel);
})"""
# The article is put to sleep meanwhile, or each dialog would have all its styles worked out again.
NOT_ENLARGED = """async images => {
  const failed = [], article = document.querySelector("article");
  article.style.contentVisibility = "hidden";
  for (const image of images) {
    image.click();
    const large = document.querySelector("dialog.enlarged[open] img");
    await large.decode();
    if (large.src !== image.src || large.width !== image.naturalWidth) failed.push(image.alt);
    large.click();
  }
  article.style.contentVisibility = "";
  return failed;
}"""
# Pictures whose sign is wrong: one at under 70% of its size must have it, and one at over 80% not.
WRONGLY_SIGNED = """images => images.filter(image => {
  const sign = image.nextElementSibling;
  const signed = sign?.offsetHeight && /enlarge/.test(getComputedStyle(sign, "::before").content);
  return signed ? image.width > 0.8 * image.naturalWidth : image.width < 0.7 * image.naturalWidth;
}).map(image => image.alt)"""
# Punctuation that is parted from its formula, in a column so narrow that every line breaks.
STRANDED = """article => {
  article.style.width = "1px";
  const stranded = [...article.querySelectorAll("p span.math")].filter(formula => {
    const next = formula.nextSibling;
    if (!formula.checkVisibility() || !/^[.,;:?)]/.test(next?.data ?? "")) return false;
    const mark = new Range();
    mark.setStart(next, 0);
    mark.setEnd(next, 1);
    return mark.getBoundingClientRect().top >= formula.getBoundingClientRect().bottom - 2;
  });
  article.style.width = "";
  return stranded.map(formula => formula.textContent + formula.nextSibling.data);
}"""
VIOLATIONS = "async options => (await axe.run('article', options)).violations"
# A theme changes only colours, so the dark one needs only the rules that look at them.
AXE_RULES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}
# Axe takes time for each element. The glyphs of a formula are hidden from it in any case. Elements
# are alike if they differ only in their words, and their parents are alike. One of each is enough,
# so a block goes if all in it is like something above it, or in a page that has passed.
# It takes the likenesses of those pages, each with its number, and gives them with this page's.
THIN_OUT = """(article, passed) => {
  document.querySelectorAll(".bd-sidebar-primary, .bd-sidebar-secondary").forEach(e => e.remove());
  article.querySelectorAll("mjx-math, mjx-assistive-mml > *").forEach(e => e.replaceChildren());
  const kind = e => {
    const {color, backgroundColor, fontSize, fontWeight} = getComputedStyle(e);
    const look = [color, backgroundColor, fontSize, fontWeight, e.checkVisibility()];
    const attributes = [...e.attributes].map(({name, value}) => name + !value);
    return [e.tagName, e.classList, e.role, !e.textContent.trim(), look, attributes];
  };
  const seen = new Map(JSON.parse(passed)), numbers = new Map(), needed = new Set();
  for (const element of article.querySelectorAll("*")) {
    const likeness = [numbers.get(element.parentElement), kind(element)].join();
    if (!seen.has(likeness)) {
      seen.set(likeness, seen.size);
      for (let e = element; e !== article; e = e.parentElement) needed.add(e);
    }
    numbers.set(element, seen.get(likeness));
  }
  const blocks = "section > *, pre span, span.math, .sig-param, li, tbody tr, dl.py";
  article.querySelectorAll(blocks).forEach(block => needed.has(block) || block.remove());
  for (const term of article.querySelectorAll("dl.glossary > dt:has(+ dd)")) {
    const entry = [term, term.nextElementSibling];
    if (!entry.some(part => needed.has(part))) entry.forEach(part => part.remove());
  }
  return JSON.stringify([...seen]);
}"""


@pytest.fixture(scope="module")
def site(built_site):
    with served(built_site) as site:
        yield site


@pytest.fixture(scope="module", params=PAGES)
def page(request, site):
    """A page in the dark theme, with its solutions and result tables open."""
    with site.tab(f"{request.param}.html", color_scheme="dark") as (tab, faults):
        unfolded = tab.locator("div.solution:not(.toggle-hidden)").count()
        open_solutions(tab)
        open_result_tables(tab)
        yield SimpleNamespace(name=request.param, tab=tab, faults=faults, unfolded=unfolded)


@cache
def anchors(file):
    return set(re.findall(r'\bid="([^"]+)"', file.read_text("utf-8")))


def test_loads_with_no_error_and_no_outside_request(page):
    assert page.faults == []
    assert page.tab.locator("article h1").count() == 1


def test_shows_no_path_of_the_machine_that_built_it(page, built_site):
    assert str(built_site.parents[1]) not in page.tab.locator("article").text_content()


def test_links_lead_somewhere(page, site, built_site):
    links = page.tab.locator("a[href]").evaluate_all(
        "links => links.map(link => new URL(link.getAttribute('href'), location).href)"
    )
    inside = {link for link in links if link.startswith("http://127.0.0.1")}
    assert len(inside) >= len(PAGES)
    for link in inside:
        address, anchor = urldefrag(link)
        file = built_site / unquote(address.removeprefix(site.address))
        assert file.is_file(), link
        assert not anchor or unquote(anchor) in anchors(file), link
    assert page.tab.locator("article .xref.myst, article .problematic").all_inner_texts() == []


def test_maths_is_rendered(page):
    unrendered = "article .math:not(:has(mjx-container)), mjx-merror, mjx-mtext[style*='red']"
    assert page.tab.locator(unrendered).evaluate_all("all => all.map(e => e.outerHTML)") == []
    prose = page.tab.locator("article").evaluate(PROSE)
    assert re.findall(r".{0,30}(?:\$[^\d\s]|\\[a-zA-Z(\[]|\{[a-z:]+\}`).{0,30}", prose) == []


def test_solutions_start_folded(page):
    assert page.unfolded == 0
    if Path(page.name).name[0].isdigit():
        assert page.tab.locator("div.solution").count() >= 4


def test_every_slider_and_menu_changes_its_picture(page):
    (source,) = ROOT.glob(f"{page.name}.*")
    controls = page.tab.locator(".explorer :is(input, select)").evaluate_all(FRAMES)
    assert bool(controls) == bool(
        re.search(r"<explorer|^explore\(", source.read_text("utf-8"), re.M)
    )
    for positions in controls:
        assert all(seen["frames"] == 1 and seen["setting"] in seen["alt"] for seen in positions)
        assert any(seen["picture"] for seen in positions), f"{positions[0]} changes nothing"


def test_figures_and_text_can_be_read_in_the_dark_theme(page):
    assert page.tab.locator("html").get_attribute("data-theme") == "dark"
    for image in page.tab.locator("article img:visible").evaluate_all(PICTURES):
        assert len(image["alt"].split()) >= 4 and image["width"] > 0, image
        assert image["look"] == ["none", "rgb(255, 255, 255)"]
    for image in page.tab.locator("article img:visible").all()[:1]:
        pixels = Image.open(BytesIO(image.screenshot())).convert("L")
        darkest, lightest = pixels.crop((5, 5, pixels.width - 5, pixels.height - 5)).getextrema()
        assert darkest < 100 and lightest > 240
    assert page.tab.locator("article :is(p, td, th, pre, output, a)").evaluate_all(FAINT) == []


def test_weighs_under_three_megabytes(page, built_site):
    """The page and its pictures. Scripts and fonts are fetched once for the whole site."""
    file = built_site / f"{page.name}.html"
    images = set(re.findall(r'<img[^>]* src="(?!data:)([^"]+)"', file.read_text("utf-8")))
    assert sum(path.stat().st_size for path in [file, *map(file.parent.joinpath, images)]) < 3e6


def set_theme(tab, theme):
    tab.emulate_media(color_scheme=theme)
    tab.wait_for_function("theme => document.documentElement.dataset.theme === theme", arg=theme)


@pytest.fixture(scope="module")
def tab(page):
    """The same page in the light theme, with its code unfolded too."""
    set_theme(page.tab, "light")
    page.tab.locator("details.hide").evaluate_all("all => all.forEach(fold => fold.open = true)")
    return page.tab


def overflowing(tab, screen):
    """The boxes that scroll at this size. Nothing else may be out of sight."""
    tab.set_viewport_size(screen)
    settle(tab)
    boxes = tab.locator("article").evaluate(OVERFLOWING)
    assert [box["what"] for box in boxes if not box["signed"]] == []
    assert tab.locator("article :is(mjx-math, table)").evaluate_all(LOST_START) == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= screen["width"]
    return boxes


def test_a_laptop_shows_all_code_and_the_whole_of_the_papers_tables(tab):
    assert [box["what"] for box in overflowing(tab, LAPTOP) if box["code"]] == []
    assert tab.locator("[id^=table-] .scrolls").all_inner_texts() == []
    assert tab.locator(".explorer").evaluate_all(UNSTEADY) == []


def test_a_phone_cuts_nothing_off_without_a_sign_and_wraps_outputs(tab):
    assert [box["what"] for box in overflowing(tab, PHONE) if box["output"]] == []
    assert tab.locator(".explorer").evaluate_all(UNSTEADY) == []


def test_no_line_starts_with_the_punctuation_after_a_formula(tab):
    assert tab.locator("article").evaluate(STRANDED) == []


def test_every_picture_opens_at_full_size_and_says_so_if_it_is_shrunk(tab):
    tab.set_viewport_size(PHONE)
    settle(tab)
    assert tab.locator("article img:visible").evaluate_all(WRONGLY_SIGNED) == []
    assert tab.locator("article img:visible").evaluate_all(NOT_ENLARGED) == []


@pytest.fixture(scope="module")
def passed():
    """The likenesses of the elements in which axe has found no fault, as THIN_OUT gave them."""
    return SimpleNamespace(likenesses="[]")


def serious_faults(tab, passed):
    """What axe-core finds in the article, in either theme. This takes the page apart."""
    tab.set_viewport_size(PHONE)
    for signature in tab.locator("dt[id]:has(.default_value)").all()[:1]:
        signature.evaluate("entry => location.hash = entry.id")  # which puts it on a colour
    settle(tab)
    likenesses = tab.locator("article").evaluate(THIN_OUT, passed.likenesses)
    tab.evaluate("fit()")  # a table may widen when it loses a row whose heading spans others
    tab.evaluate(Axe().axe_script)
    settle(tab)
    faults = []
    for theme, rules in AXE_RULES.items():
        set_theme(tab, theme)
        faults += [
            (fault["id"], theme, node["html"][:150], node["failureSummary"])
            for fault in tab.evaluate(VIOLATIONS, {"resultTypes": ["violations"], **rules})
            if fault["impact"] in ("serious", "critical")
            for node in fault["nodes"][:3]
        ]
    if not faults:
        passed.likenesses = likenesses
    return faults


def test_axe_finds_nothing_serious_in_the_article(tab, passed):
    """This must be the last test of a page."""
    assert serious_faults(tab, passed) == []


def test_thinning_a_page_out_hides_no_fault_from_axe(site, passed):
    """The second page has faults, in elements that are nearly like the sound ones of the first."""
    sound = """<p>A <a href="#one">link</a>.</p> <p id="plain">Plain.</p>
    <div class="cell"><p><img alt="A dot" src="../../_static/plus.png"></p></div>"""
    faulty = """<p>An empty <a href="#two"></a>.</p> <p style="color: black">Black.</p>
    <style>#faint { color: #eee }</style> <p id="faint">Faint.</p>
    <div class="cell"><p><img src="../../_static/plus.png"></p></div>"""

    def faults_with(html):
        with site.tab("book/reference/sql.html") as (tab, _):
            plant = "(section, html) => section.insertAdjacentHTML('beforeend', html)"
            tab.locator("article > section").evaluate(plant, html)
            return {(name, theme) for name, theme, *_ in serious_faults(tab, passed)}

    assert faults_with(sound) == set()
    assert faults_with(sound + faulty) == {
        ("link-name", "light"),
        ("image-alt", "light"),
        ("color-contrast", "light"),  # the faint paragraph
        ("color-contrast", "dark"),  # the black one
    }
