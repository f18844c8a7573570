"""The page as a reader uses it, with real clicks and keys, and as it prints."""

import base64
import re
import subprocess

import numpy as np
import pytest

from mmmetallo.cli import main
from mmmetallo.imaging import write_image

LONG = ["normalised_920C_heat_4711_top", "normalised_920C_heat_4711_end"]
METHOD = """
pixel_size: 1um
laboratory: Werk Süd "</style>
report_number: 0042
operator: Kim
logo: logo.png
specimens: heats.csv
limits: {particle: {area_fraction: {max: 20 %}}}
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Two long names, 64 fields whose shares round alike, and a specimen that cannot be read."""
    root = tmp_path_factory.mktemp("report")

    def write(name, width, more=0):
        mask = np.zeros((150, 200), np.uint8)
        mask[10:110, 10 : 10 + width] = mask[110, 10 : 10 + more] = 1
        write_image(root / f"in/{name}.png", mask)

    for number in range(62):
        write(f"{LONG[0]}/{number}", 30, more=9 if number == 7 else number % 3)
    write(f"{LONG[1]}/narrow", 10)
    write(f"{LONG[1]}/wide", 29)
    (root / "in/lost").mkdir()
    (root / "in/lost/empty.png").touch()
    (root / "in/labels.yaml").write_text("classes: {particle: 1}")
    write_image(root / "logo.png", np.zeros((20, 60), np.uint8))
    (root / "heats.csv").write_text(f"specimen,Heat\n{LONG[0]},<b>H-17\n")
    (root / "method.yaml").write_text(METHOD, encoding="utf-8")
    main(["measure", f"{root}/in", "--out", f"{root}/out", "--method", f"{root}/method.yaml"])
    return (root / "out/report.html").replace(root / "mailed.html")


@pytest.fixture
def find(browser, report):
    browser.set_window_size(1400, 1000)
    browser.get_log("browser")
    browser.get(report.as_uri())
    yield lambda selector: browser.find_element("css selector", selector)
    assert browser.get_log("browser") == []


def test_a_sorted_row_leads_to_its_picture_which_zooms_and_closes(browser, find):
    for _ in range(2):
        find(".sortable th:nth-child(2) button").click()
    find(".sortable tbody a").click()
    assert find("dialog .name").text == f"{LONG[0]}/7.png"
    assert find("dialog .legend").text == "particle"
    width, button = find("dialog .picture").rect["width"], find("dialog .next")
    assert find("dialog .scale i").rect["width"] == pytest.approx(width / 4, abs=1)
    find("dialog .larger").click()
    place = button.rect
    button.click()
    browser.switch_to.active_element.send_keys(" ")  # it has kept the focus
    assert (find("dialog .name").text, button.rect) == (f"{LONG[0]}/9.png", place)
    assert find("dialog .picture").rect["width"] == pytest.approx(2 * width, rel=0.03)
    find("dialog .outlines").click()
    assert not find("dialog .overlay").is_displayed()
    find("dialog .close").click()
    assert not find("dialog").is_displayed()


def test_row_names_stay_in_a_narrow_window(browser, find):
    browser.set_window_size(400, 800)
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    name = find(".comparison tbody th")
    left = name.rect["x"]
    browser.execute_script("arguments[0].scrollLeft = 999", find("#results .scroll"))
    assert find("#results .scroll").get_property("scrollLeft") > 0
    assert name.rect["x"] == left


@pytest.mark.parametrize("inches", [(8.27, 11.69), (8.5, 11)], ids=["A4", "Letter"])
def test_the_printed_page_is_whole(browser, find, tmp_path, inches):
    paper = dict(zip(("paperWidth", "paperHeight"), inches, strict=True))
    pdf = base64.b64decode(browser.execute_cdp_cmd("Page.printToPDF", paper)["data"])
    text = subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=pdf).decode()
    pages = [" ".join(page.split()) for page in text.split("\f")[:-1]]
    for number, page in enumerate(pages, 1):
        assert re.match(r"Microstructure report 0042: 3 specimens \d{4}-\d\d-\d\d", page)
        assert page.endswith(f'Werk Süd "</style> Page {number} of {len(pages)}')
    tables = [page for page in pages if re.search(r"\.png 10\.0 % 1 ", page)]
    assert len(tables) > 1
    assert all("Image Area fraction Count" in page for page in tables)
    expected = ["Operator Kim", "<b>H-17", "PASS", "UNDECIDED", "too few fields", "not measured"]
    assert [each for each in expected if each not in pages[0]] == []
    assert re.search(r"Fields +2 +62\n", text)  # the second long name's column is on the page
    assert re.search(r"at most 20 % 10\.0 \(10\.0 to 10\.0\) % pass", pages[0])
    assert "Approved by" in pages[-1]
    assert "--" not in text
