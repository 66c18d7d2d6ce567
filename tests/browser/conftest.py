import shutil

import pytest


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def tab(chromium):
    """Fails the test if the page throws, or asks for anything beyond this computer. Such requests are stopped."""
    context = chromium.new_context(viewport={"width": 1200, "height": 800})
    faults = []

    def is_outside(url):
        return not url.startswith(("file:", "data:", "blob:", "http://127.0.0.1:"))

    context.route(is_outside, lambda route: (faults.append(route.request.url), route.abort()))
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(str(error)))
    yield page
    context.close()
    assert faults == []
