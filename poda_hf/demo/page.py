"""The demo's controls, and what each sets off."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import gradio as gr

from poda_hf.demo.finder import Finder, as_json_lines
from poda_hf.errors import PodaError
from poda_hf.spans import Record

# The browser makes the file, so no copy of the records is written on the server.
_SAVE = """(lines) => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([lines], {type: "application/jsonl"}));
    link.download = "entities.jsonl";
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}"""


def build_page(finder: Finder, title: str) -> gr.Blocks:
    config = finder.extractor.config
    progress_bar = gr.Progress()

    def from_text(text: str | None, progress: Any = progress_bar) -> list[Record]:
        with _showing_mistakes():
            return finder.find(finder.read_text(text or ""), progress)

    def from_file(path: str, progress: Any = progress_bar) -> list[Record]:
        with _showing_mistakes():
            return finder.find(finder.read_file(path), progress)

    def show(found: list[Record], threshold: float | None) -> tuple[str, Any]:
        return finder.as_html(found, threshold or 0), gr.update(interactive=bool(found))

    def export(found: list[Record], threshold: float | None) -> str:
        return as_json_lines(found, threshold or 0)

    with gr.Blocks(title="poda demo", analytics_enabled=False) as page:
        found = gr.State([])  # Each visitor's own predictions, at threshold 0.
        gr.HTML(f"<h1>{escape(title)}</h1><p class='note'>Finds {escape(', '.join(config.labels))}</p>")
        with gr.Row():
            with gr.Column(scale=2):
                hint = "One document" if finder.format == "document" else "One text a line"
                text = gr.Textbox(label="Text", placeholder=hint, lines=7, max_lines=14)
                run = gr.Button("Find entities", variant="primary")
                file = gr.File(label="Or a file: text, JSON lines, CoNLL, CSV", height=170)
            with gr.Column(scale=3):
                threshold = gr.Slider(
                    0, 1, config.threshold, step=0.01, label="Threshold", info="The least score to keep"
                )
                view = gr.HTML(finder.as_html([], 0), elem_id="found", apply_default_css=False)
                download = gr.Button("Download the records", interactive=False)
        lines = gr.Textbox(visible="hidden")

        # An extractor serves one call at a time.
        model_call: dict[str, Any] = {
            "concurrency_id": "model",
            "concurrency_limit": 1,
            "show_progress_on": view,
        }
        redraw: dict[str, Any] = {
            "fn": show,
            "inputs": [found, threshold],
            "outputs": [view, download],
            "show_progress": "hidden",
        }
        gr.on([run.click, text.submit], from_text, text, found, **model_call).success(**redraw)
        file.upload(from_file, file, found, **model_call).success(**redraw)
        threshold.change(**redraw, trigger_mode="always_last")
        download.click(export, [found, threshold], lines).success(None, lines, js=_SAVE)
    return page


@contextmanager
def _showing_mistakes() -> Iterator[None]:
    try:
        yield
    except PodaError as error:  # Gradio shows the message as HTML.
        raise gr.Error(escape(str(error)), duration=None, print_exception=False) from error
