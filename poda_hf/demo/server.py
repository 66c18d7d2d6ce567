"""Serving the demo, with nothing sent elsewhere and nothing left behind."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import gradio as gr

from poda_hf.demo.finder import Finder
from poda_hf.demo.page import build_page
from poda_hf.errors import PodaError
from poda_hf.reports.markup import STYLESHEET

LARGEST_FILE = "20mb"


@contextmanager
def serving(finder: Finder, *, title: str, host: str, port: int | None) -> Iterator[gr.Blocks]:
    """Yields the running page; its address is `local_url`."""
    # Gradio's own folder for uploads is shared by all its apps, and never emptied.
    with TemporaryDirectory(prefix="poda-demo-") as uploads, _uploading_to(uploads):
        page = build_page(finder, title)
        try:
            # Each is given even where it is the default, since a GRADIO_ variable would otherwise decide.
            page.launch(
                server_name=host,
                server_port=port,
                share=False,
                ssr_mode=False,
                mcp_server=False,
                run_history=False,
                enable_monitoring=False,
                app_kwargs={"telemetry": {"auto_configure": False}},
                max_file_size=LARGEST_FILE,
                theme=gr.themes.Default(
                    primary_hue="blue",
                    font=[gr.themes.Font("system-ui"), gr.themes.Font("sans-serif")],
                    font_mono=[gr.themes.Font("monospace")],
                ).set(body_text_color_subdued="*neutral_500"),
                css_paths=[STYLESHEET, Path(__file__).with_name("page.css")],
                footer_links=[],
                quiet=True,
                prevent_thread_lock=True,
            )
        except OSError as error:
            place = host if port is None else f"{host}:{port}"
            raise PodaError(f"cannot listen on {place}; choose another --port or --host") from error
        try:
            yield page
        finally:
            page.close(verbose=False)


@contextmanager
def _uploading_to(folder: str) -> Iterator[None]:
    """Gradio takes this setting only from the environment."""
    before = os.environ.get("GRADIO_TEMP_DIR")
    os.environ["GRADIO_TEMP_DIR"] = folder
    try:
        yield
    finally:
        del os.environ["GRADIO_TEMP_DIR"]
        if before is not None:
            os.environ["GRADIO_TEMP_DIR"] = before
