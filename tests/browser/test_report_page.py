import pytest

from poda_hf.reports.page import render_report
from tests.tiny import record

expect = pytest.importorskip("playwright.sync_api").expect

GOLD = [
    record("[Ida|PER] left [New York|LOC] .") | {"language": "en"},
    record("[Tom|PER] mag [Oslo|LOC] sehr .") | {"language": "de"},
]
PREDICTED = [
    [
        {"start": 0, "end": 3, "label": "LOC", "score": 0.6},
        {"start": 13, "end": 17, "label": "LOC", "score": 0.7},
    ],
    [
        {"start": 8, "end": 12, "label": "LOC", "score": 0.8},
        {"start": 13, "end": 17, "label": "ORG", "score": 0.9},
    ],
]


@pytest.fixture
def opened(tab, tmp_path):
    def open_report(gold, predicted, title="report"):
        (tmp_path / "report.html").write_text(render_report(gold, predicted, title=title), encoding="utf-8")
        tab.goto((tmp_path / "report.html").as_uri())
        return tab

    return open_report


def test_errors_are_filtered_and_sorted(opened):
    tab = opened(GOLD, PREDICTED)
    marks = tab.locator("#errors li mark")
    for kind, mentions in {
        "missed": ["Tom"],
        "spurious": ["sehr"],
        "wrong boundary": ["New York", "York"],
        "wrong type": ["Ida", "Ida"],
    }.items():
        tab.locator("label", has_text=kind).click()
        expect(marks).to_have_text(mentions)
    tab.locator("label", has_text="all").click()
    tab.get_by_label("Order").select_option("score")
    expect(marks).to_have_text(["sehr", "New York", "York", "Ida", "Ida", "Tom"])
    tab.get_by_label("Type", exact=True).select_option(label="PER")
    expect(marks).to_have_text(["Ida", "Ida", "Tom"])
    tab.get_by_label("Language").select_option("de")
    expect(marks).to_have_text(["Tom"])
    tab.get_by_label("Search the text").fill("OSLO")
    expect(marks).to_have_text(["Tom"])
    tab.get_by_label("Search the text").fill("Leeds")
    expect(tab.locator("output")).to_have_text("No error matches")


def test_the_users_text_stays_text(opened):
    odd = '"></template></script><u>a & b</u> {{ 1 }} <!--'
    gold = [{"text": odd, "id": odd, "language": odd, "entities": [{"start": 2, "end": 9, "label": odd}]}]
    tab = opened(gold, [[]], title=odd)
    assert tab.title() == tab.locator("h1").text_content() == tab.locator("li p").text_content() == odd
    assert tab.locator("li mark span").get_attribute("data-label") == odd
    assert tab.locator("u").count() == 0


def test_ten_thousand_texts_are_shown_a_page_at_a_time(opened):
    tab = opened(GOLD * 5000, PREDICTED * 5000)
    expect(tab.locator("output")).to_have_text("Showing 50 of 20,000")
    tab.locator("label", has_text="missed").click()
    tab.get_by_role("button", name="Show more").click()
    expect(tab.locator("output")).to_have_text("Showing 100 of 5,000")
    assert tab.locator("*").count() < 3000
