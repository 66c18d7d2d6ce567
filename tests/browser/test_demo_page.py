import json

import pytest

from tests.fixed_extractor import FixedExtractor

expect = pytest.importorskip("playwright.sync_api").expect
pytest.importorskip("gradio")
expect.set_options(timeout=30_000)


def test_a_visit(tab, tmp_path):
    from poda_hf.demo.finder import Finder
    from poda_hf.demo.server import serving

    def downloaded():
        with tab.expect_download() as download:
            tab.get_by_role("button", name="Download the records").click()
        return [json.loads(line) for line in download.value.path().read_text("utf-8").splitlines()]

    extractor = FixedExtractor()
    odd = "😀 <u>Ida</u> joined Bank of Leeds ${1+1} {{value}} @children `&amp;`"
    with serving(Finder(extractor), title="<u>model</u>", host="127.0.0.1", port=None) as page:
        tab.goto(page.local_url)
        tab.get_by_label("Text", exact=True).fill(odd)
        tab.get_by_role("button", name="Find entities").click()
        marks = tab.locator("#found mark")
        expect(marks).to_have_text(["Bank of Leeds", "Leeds"])
        expect(tab.locator("#found mark mark span")).to_have_attribute("data-score", "0.60")
        assert tab.locator("#found .text").text_content() == odd
        assert tab.locator("h1").text_content() == "<u>model</u>"

        for threshold, mentions in (("0.1", ["Ida", "Bank of Leeds", "Leeds"]), ("0.8", ["Bank of Leeds"])):
            tab.locator("input[type=range]").fill(threshold)
            expect(marks).to_have_text(mentions)
        assert [entity["text"] for entity in downloaded()[0]["entities"]] == ["Bank of Leeds"]
        assert extractor.calls == 1

        (tmp_path / "rows.csv").write_text("id,text\na7,Ask Bank of Leeds\nb8,Nothing\n")
        tab.locator("input[type=file]").set_input_files(tmp_path / "rows.csv")
        expect(tab.locator("#found .text")).to_have_text(["Ask Bank of Leeds", "Nothing"])
        assert [(row["id"], len(row["entities"])) for row in downloaded()] == [("a7", 1), ("b8", 0)]

        (tmp_path / "bad.jsonl").write_text('{"text": "Ida"}\n{broken\n')
        tab.get_by_label("Clear").click()
        tab.locator("input[type=file]").set_input_files(tmp_path / "bad.jsonl")
        expect(tab.locator(".toast-body")).to_contain_text("bad.jsonl, line 2")
        assert len(downloaded()) == 2  # The last result is not lost.
