"""A page in headless Chromium that cannot reach any host."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@contextmanager
def browser_page(width=1100, height=900):
    chromium = shutil.which("chromium")
    if chromium is None:
        reason = "there is no `chromium` on PATH; install it to test the report in a browser"
        # A skip is green in CI, where it would hide that these tests never ran.
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        try:
            yield browser.new_page(viewport={"width": width, "height": height})
        finally:
            browser.close()
