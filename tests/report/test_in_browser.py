"""The page in headless Chromium, from a local file."""

import shutil

import pytest

import etl

pytestmark = pytest.mark.slow

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
FLAGS += ["--disable-background-networking", "--disable-component-update"]
# The lowest contrast, as WCAG defines it, of any text against the backgrounds that lie behind it.
LOWEST_CONTRAST = """() => {
    const pixel = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
    const light = colours => {
        for (const colour of colours) { pixel.fillStyle = colour; pixel.fillRect(0, 0, 1, 1); }
        const [r, g, b] = [...pixel.getImageData(0, 0, 1, 1).data].map(value => value / 255)
            .map(value => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = node => node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
    const texts = [...document.body.querySelectorAll("*")]
        .filter(node => node.checkVisibility() && [...node.childNodes].some(child => child.nodeValue?.trim()));
    return Math.min(...texts.map(node => {
        const style = getComputedStyle(node);
        const pair = [light(behind(node)), light([node instanceof SVGElement ? style.fill : style.color])];
        return Math.max(...pair) / Math.min(...pair);
    }));
}"""


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def files(browser, example_db, busy_db, empty_db, tmp_path_factory):
    stores = {"example": example_db, "busy": busy_db, "empty": empty_db}
    return {name: etl.write_report(tmp_path_factory.mktemp(name), db=db) for name, db in stores.items()}


@pytest.fixture(scope="module")
def visit(browser, files):
    page, requests, complaints = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    def opened(name, width=1200, scheme="light"):
        requests.clear()
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        page.goto(files[name].as_uri())
        assert (requests, complaints) == ([files[name].as_uri()], [])
        return page

    return opened


@pytest.mark.parametrize("width", [320, 700, 1200])
@pytest.mark.parametrize("name", ["example", "busy"])
def test_nothing_is_wider_than_the_screen_and_the_charts_can_be_read(visit, name, width):
    page = visit(name, width)
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("svg:visible").count() == 2
    boxes = page.locator("svg:visible text").evaluate_all("texts => texts.map(text => text.getBoundingClientRect())")
    assert min(box["height"] for box in boxes) >= 10
    for number, box in enumerate(boxes):
        beside = [other for other in boxes[:number] if other["top"] < box["bottom"] and box["top"] < other["bottom"]]
        assert not [other for other in beside if other["left"] < box["right"] and box["left"] < other["right"]]


def test_light_and_dark_differ_and_both_have_contrast(visit):
    backgrounds = set()
    for scheme in ("light", "dark"):
        page = visit("example", scheme=scheme)
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_bars_have_the_colours_of_their_legend(visit):
    chart = visit("example").locator("#spend-by-model")
    colours = "(nodes, name) => [...new Set(nodes.map(node => getComputedStyle(node)[name]))]"
    bars = chart.locator(".wide rect").evaluate_all(colours, "fill")
    assert len(bars) == 3
    assert bars == chart.locator(".swatch").evaluate_all(colours, "backgroundColor")


def test_evidence_opens_on_a_click(visit):
    entry = visit("example", 375).locator("#knowledge li").first
    assert ".jsonl:" not in entry.inner_text()
    entry.locator("summary").click()
    assert ".jsonl:" in entry.inner_text()


def test_an_empty_store_names_the_next_step(visit):
    page = visit("empty", 375)
    assert "etl run" in page.locator(".notice").inner_text()
    assert page.locator(".empty:visible").count() == page.locator("section").count() == 9
