import json

import pytest
from playwright.sync_api import sync_playwright

from tests import needs
from tests.report.stored import command, page, published, rows, stored, two_cliques
from webcomm.report.results import publish_crawl

OFFLINE = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync"
)
HOSTILE = "</script><b>x</b><img src=x onerror=alert(1)> \"'{{7*7}} 猫"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=needs.program("chromium"), args=OFFLINE.split())


@pytest.fixture
def show(browser):
    """Open a folder's report. It may log nothing, and request nothing but itself."""
    tab, events, opened = browser.new_page(), [], []
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda message: events.append(message))
    tab.on("request", lambda request: events.append(request.url))

    def show(folder):
        opened.append((folder / "report.html").as_uri())
        tab.goto(opened[-1])
        return tab

    yield show
    tab.close()
    assert events == opened


def names(tab):
    return tab.locator("#members tbody tr:visible .name a").all_text_contents()


def save(tab, path):
    with tab.expect_download() as download:
        tab.click("#save")
    download.value.save_as(path)


def test_the_table_sorts_filters_and_follows_the_map(tmp_path, show):
    pages = two_cliques()
    pages[3].title = "Él Jaguar"
    tab = show(published(tmp_path, pages))
    tab.click("#members th:has-text('Pages')")
    assert names(tab)[0] == "a5.test"
    tab.click("#members th:has-text('Name')")
    tab.click("#members th:has-text('Name')")
    assert names(tab) == [f"a{number}.test" for number in reversed(range(6))]
    tab.fill("#members [type=search]", "el JAG")
    assert names(tab) == ["a3.test"]
    tab.locator("#map circle", has_text="a2.test").click()
    assert names(tab) == ["a2.test"]


def test_ticks_become_a_curation_file_that_keeps_the_earlier_ones(tmp_path, show):
    crawl = published(tmp_path / "crawl", two_cliques())
    tab = show(crawl)
    tab.uncheck("[data-node='a3.test'] input")
    tab.check("[data-node='b0.test'] input")
    save(tab, tmp_path / "first.csv")
    members = json.loads(command("community", crawl, "--curation", tmp_path / "first.csv", "--json"))["members"]
    assert "b0.test" in members
    assert "a3.test" not in members

    show(crawl).uncheck("[data-node='a4.test'] input")
    save(tab, tmp_path / "second.csv")
    saved = {row["site"]: row["action"] for row in rows(tmp_path / "second.csv")}
    assert saved == {"b0.test": "include", "a3.test": "exclude", "a4.test": "exclude"}


def test_strangers_text_stays_text_and_only_web_addresses_are_links(tmp_path, show):
    pages = [*two_cliques(), page("a0.test/'><b>", outcome="timeout", detail=HOSTILE)]
    pages[1].title = HOSTILE
    pages.append(page("a0.test/ftp", outcome="not-downloaded"))
    pages[-1].url = "ftp://a0.test/file"
    tab = show(published(tmp_path, pages))
    assert tab.text_content("[data-node='a1.test'] small") == HOSTILE
    assert tab.locator("b, img").count() == 0
    assert "ftp://a0.test/file" in tab.text_content("#not-fetched")
    assert tab.locator("a:not([href^='http://'], [href^='#'])").count() == 0


def test_a_long_table_shows_a_few_rows_and_searches_them_all(tmp_path, show):
    publish_crawl(stored(tmp_path, [page(f"a{number}.test", f"a{number // 2}.test") for number in range(600)]))
    tab = show(tmp_path)
    assert len(names(tab)) == 25
    tab.click("#members .more")
    assert len(names(tab)) == 525
    tab.fill("#members [type=search]", "a599")
    assert names(tab) == ["a599.test"]
