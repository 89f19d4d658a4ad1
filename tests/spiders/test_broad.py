import pytest

from tests import needs
from tests.web import Reply, link_to

TREE = {
    "a.test/": link_to("/1", "/2", "/3", "b.test"),
    "a.test/1": link_to("/1/x"),
    "a.test/1/x": link_to("/1/x/y"),
    "b.test/": link_to("/1"),
}


@pytest.mark.parametrize(
    ("strategy", "order"),
    [
        ("bfs", "a/ a/1 a/2 a/3 b/ a/1/x b/1 a/1/x/y"),
        ("dfs", "a/ a/1 a/1/x a/1/x/y a/2 a/3 b/ b/1"),
        ("site-bfs", "a/ b/ a/1 b/1 a/2 a/3 a/1/x a/1/x/y"),
    ],
)
def test_a_strategys_order_holds_across_hosts(crawl, strategy, order):
    fetched = crawl(TREE, strategy=strategy, CONCURRENT_REQUESTS=1).web.fetched
    assert [name.replace(".test", "") for name in fetched] == order.split()


def test_best_first_prefers_links_on_fitting_pages_and_with_fitting_anchors(crawl):
    pages = {
        "a.test/": "Bread, cake, soup and pies." + link_to("c.test/food") + '<a href="http://c.test/hint">Moths</a>',
        "b.test/": "Moths and more moths." + link_to("d.test/deep/down/page", "d.test/paper.pdf", "d.test/near"),
    }
    result = crawl(pages, seeds="a.test,b.test", strategy="best-first", query="moths", CONCURRENT_REQUESTS=1)
    order = result.web.fetched
    assert order[-1] == "c.test/food"
    assert order.index("d.test/near") < min(order.index("d.test/deep/down/page"), order.index("d.test/paper.pdf"))
    assert result.pages["http://b.test/"]["relevance"] > result.pages["http://a.test/"]["relevance"]
    assert not (result.out / "texts").exists()


def test_filters_keep_pages_from_being_fetched_but_not_from_being_linked(crawl):
    elsewhere = ["b.de", "x.c.de", "c.test", "ftp://b.de/file", "/a.doc", "/a.mp3", "/a.pdf"]
    hrefs = [target if "://" in target or target[0] == "/" else f"http://{target}" for target in elsewhere]
    pages = {
        "a.test/": "".join(f'<a href="{href}">x</a>' for href in hrefs) + link_to(*(f"/{n}" for n in range(9))),
        "b.de/": link_to("/1"),
        "b.de/1": link_to("/2"),
    }
    result = crawl(pages, allow="a.test,.de", deny="c.de", media="html", max_depth=2, max_pages_per_site=3)
    assert sorted(result.web.fetched) == ["a.test/", "a.test/0", "a.test/1", "b.de/", "b.de/1"]
    assert len([edge for edge in result.edges if edge[0] == "http://a.test/"]) == len(elsewhere) + 9


def test_frames_and_text_files_are_followed_and_embedded_resources_only_stored(crawl):
    result = crawl(
        {
            "a.test/": '<frameset><frame src="menu.html">',
            "a.test/menu.html": '<img src="/pixel"><a href="http://[bad">x</a><a href="notes.txt">notes</a>',
            "a.test/notes.txt": Reply("See http://b.test/page.", content_type="text/plain"),
        }
    )
    assert result.web.fetched == ["a.test/", "a.test/menu.html", "a.test/notes.txt", "b.test/page"]
    assert result.edges["http://a.test/menu.html", "http://a.test/pixel"]["kind"] == "img"


def test_copies_of_a_page_name_their_original(crawl):
    pages = crawl({"a.test/": link_to("/x", "/y"), "a.test/x": "same", "a.test/y": "same"}).pages
    assert [page["copy_of"] for page in pages.values()] == [None, None, "http://a.test/x"]


def test_real_html_is_crawled(crawl):
    root = needs.path("/usr/share/doc/python3.11/html")

    def pages(name):
        file = root / (name.partition("/")[2] + "index.html" * name.endswith("/"))
        return Reply(file.read_bytes()) if file.is_file() else None

    result = crawl(pages, seeds="a.test/tutorial/", allow="a.test/tutorial")
    assert len(result.pages) == len(list(root.glob("tutorial/*.html")))
    assert result.pages["http://a.test/tutorial/classes.html"]["title"].startswith("9. Classes")
    assert ("http://a.test/tutorial/", "https://www.python.org/") in result.edges
