"""No test in this folder needs MindSpore. The quicker ones are marked `fast`."""

import os

import pytest

from harness import home_with_the_reference


def pytest_itemcollected(item):
    if not any(item.get_closest_marker(name) for name in ("slow", "matrix")):
        item.add_marker("fast")


@pytest.fixture(autouse=True, scope="module")
def no_real_release(tmp_path_factory):
    """Hide the installed releases and the package index, so that a test which needs one fails everywhere."""
    empty = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MSCOMPAT_HOME", home_with_the_reference(empty / "mscompat"))
        patch.setenv("UV_CACHE_DIR", str(empty / "uv"))
        patch.setenv("UV_OFFLINE", "1")
        patch.setenv("PIP_CONFIG_FILE", os.devnull)  # a folder of wheels needs no network
        patch.delenv("PIP_FIND_LINKS", raising=False)
        yield
    # A release that cannot be installed is only `not-run`, which a test might overlook.
    tried = [path.name for path in empty.rglob("mindspore-*")]
    assert tried == [], "a test of this module tried to install MindSpore; move it to tests/real"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect  # slow to import, and few tests need it

    from browser import chromium

    expect.set_options(timeout=60_000)
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser):
    """Opens a page. It must ask for nothing but itself, and raise no error or dialog."""
    opened, trouble = [], []

    def open_page(path, **options):
        page = browser.new_page(**options)
        opened.append(page)
        is_own = lambda url: url == path.as_uri() or url.startswith("data:")  # noqa: E731
        page.on("request", lambda request: is_own(request.url) or trouble.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.goto(path.as_uri(), timeout=300_000)
        return page

    yield open_page
    for page in opened:
        page.close()
    assert trouble == []
