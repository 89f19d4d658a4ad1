import gzip
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests import needs
from webcomm.backlinks import common_crawl
from webcomm.backlinks.sources import LEADS_PER_TARGET, Backlinks
from webcomm.errors import InputError
from webcomm.store.folder import CrawlFolder
from webcomm.store.records import Edge, Page

EXPORTS = {
    "ahrefs": (
        '"#"\t"Referring page URL"\t"Target URL"\t"Lost"\n'
        '"1"\t"http://fan.test/links"\t"https://www.a.test/x"\t""\n'
        '"2"\t"http://gone.test/"\t"http://a.test/"\t"2024-03-01"\n'
    ),
    "semrush": (
        "Page ascore,Source url,Target url,Lost link\n"
        "3,http://fan.test/links,http://a.test/,false\n5,http://gone.test/,http://a.test/,TRUE\n"
    ),
    "screaming frog": (
        "All Inlinks\nType,Source,Destination,Anchor,Target\n"
        "Hyperlink,http://fan.test/links,http://a.test/,A,_blank\nImage,http://thief.test/,http://a.test/i.png,,\n"
    ),
    "search console": "Linking page,Last crawled\nhttp://fan.test/links,2024-01-01\n",
    "plain": "TARGET;SOURCE\na.test;fan.test/links\nb.test;other.test\na.test;de.a.test\n",
}
HOSTS = ["test.a", "test.a-b", "test.a.lab", "test.a.www", "test.fan", "test.labfan", "test.other.www", "test.stranger"]
LINKS = [(0, 3), (4, 0), (5, 2), (6, 3), (7, 1)]
LINKING_TO_A = {"http://fan.test/", "http://labfan.test/", "http://www.other.test/"}


@pytest.fixture
def backlinks(tmp_path):
    return lambda *locations: Backlinks(map(str, locations), tmp_path / "cache")


@pytest.fixture
def server(tmp_path):
    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    requests = []
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as httpd:
        httpd.url, httpd.requests = f"http://127.0.0.1:{httpd.server_port}", requests
        threading.Thread(target=httpd.serve_forever, args=[0.01]).start()
        yield httpd
        httpd.shutdown()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else "".join("\t".join(map(str, row)) + "\n" for row in content)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


def write_graph(folder, prefix="", hosts=HOSTS, links=LINKS):
    write(folder / f"{prefix}vertices.txt.gz", [(vertex, host, 1) for vertex, host in enumerate(hosts)])
    write(folder / f"{prefix}edges.txt.gz", links)
    return folder


def sources(leads):
    return {lead.source for lead in leads}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("tool", EXPORTS)
def test_an_export_gives_the_live_hyperlinks_from_other_sites(tmp_path, backlinks, tool, encoding):
    (path := tmp_path / "export.csv").write_text(EXPORTS[tool], encoding)
    assert backlinks(path).leads({"a.test"}, {"a.test"}) == [("http://fan.test/links", "a.test", str(path))]


def test_search_console_says_nothing_about_members_that_are_no_seeds(tmp_path, backlinks):
    assert backlinks(write(tmp_path / "x.csv", EXPORTS["search console"])).leads({"b.test"}, {"a.test"}) == []


def test_columns_that_cannot_be_told_apart_are_refused(tmp_path, backlinks):
    with pytest.raises(InputError, match=r"saw: 'one, two'.*source and target"):
        backlinks(write(tmp_path / "x.csv", "one,two\na.test,b.test\n"))


def test_unusable_rows_are_shown(tmp_path, backlinks, caplog):
    backlinks(write(tmp_path / "x.csv", "source,target\nsee below,a.test\nb.test,\n"))
    assert "'see below'" in caplog.text
    assert "'b.test' has an empty cell" in caplog.text


def test_a_popular_target_is_capped_and_keeps_the_sites_that_link_to_other_targets(tmp_path, backlinks):
    rows = [(f"fan{site}.test/{page}", "a.test") for site in range(1000) for page in "xy"] + [("fan7.test/", "b.test")]
    found = backlinks(write(tmp_path / "x.tsv", [("source", "target"), *rows]))
    leads = [lead for lead in found.leads({"a.test", "b.test"}) if lead.target == "a.test"]
    assert len({lead.source.split("/")[2] for lead in leads}) == len(leads) == LEADS_PER_TARGET
    assert leads[0].source.startswith("http://fan7.test/")
    assert found.leads({"a.test"}) == []


def test_a_host_or_folder_that_was_split_off_has_leads_of_its_own(tmp_path, backlinks):
    rows = [("source", "target"), ("x.test", "lab.u.test/a"), ("y.test", "u.test/club/b"), ("z.test", "law.u.test")]
    leads = backlinks(write(tmp_path / "x.tsv", rows)).leads({"lab.u.test", "u.test/club"})
    assert [lead[:2] for lead in leads] == [("http://x.test/", "lab.u.test"), ("http://y.test/", "u.test/club")]


def test_an_earlier_crawl_gives_the_pages_with_a_hyperlink(tmp_path, backlinks):
    folder = CrawlFolder.create(tmp_path / "old")
    for site, kind in [("fan.test", "a"), ("thief.test", "img")]:
        edge = Edge("http://a.test/x", "a.test", None, "", kind, "", "")
        folder.commit([Page(f"http://{site}/p", f"http://{site}/p", site, edges=[edge])])
    assert sources(backlinks(folder.path).leads({"a.test"})) == {"http://fan.test/p"}


@pytest.mark.parametrize("block_bytes", [16, 1 << 20])
def test_common_crawl_finds_links_to_all_hosts_of_a_site(tmp_path, backlinks, monkeypatch, block_bytes):
    monkeypatch.setattr(common_crawl, "_BLOCK_BYTES", block_bytes)
    graph = write_graph(tmp_path / "cc")
    assert sources(backlinks(graph).leads({"a.test", "unknown.test"})) == LINKING_TO_A
    assert sources(backlinks(graph).leads({"lab.a.test"})) == {"http://labfan.test/"}


def test_common_crawl_answers_anew_when_its_files_change(tmp_path, backlinks):
    assert backlinks(write_graph(tmp_path / "cc")).leads({"fan.test"}) == []
    changed = write_graph(tmp_path / "cc", links=[(7, 4)])
    assert sources(backlinks(changed).leads({"fan.test"})) == {"http://stranger.test/"}


def test_common_crawl_samples_the_in_links_of_a_popular_site_from_the_whole_graph(tmp_path, backlinks, monkeypatch):
    monkeypatch.setattr(common_crawl, "_LINKS_BETWEEN_SAMPLES", 1000)
    hosts = ["test.a", *(f"test.fan{number:05}" for number in range(10_000))]
    graph = write_graph(tmp_path / "cc", hosts=hosts, links=[(fan, 0) for fan in range(1, len(hosts))])
    assert len({lead.source[:12] for lead in backlinks(graph).leads({"a.test"})}) == 10


def test_common_crawls_own_files_are_read(tmp_path, backlinks):
    graph = shutil.copytree(
        needs.shared("data/conformance/commoncrawl"), tmp_path / "cc", copy_function=shutil.copyfile
    )
    graph.chmod(0o755)
    # The sample's links lead to vertices beyond its end.
    write(graph / "host-vertices-rest.txt", [(111, "org.one"), (112, "org.two"), (138, "org.target")])
    write(graph / "host-edges-rest.txt", [(22, 138)])
    found = backlinks(graph).leads({"target.org"})
    assert sources(found) == {"http://one.org/", "http://two.org/", "http://locator.acg.aaa/"}


@pytest.mark.parametrize(
    "path", ["cc-main-x/host/", "cc-main-x/domain", "cc-main-x/", "mirror", "mirror/edges.txt.gz", "split/"]
)
def test_common_crawl_is_streamed_from_a_server_once(tmp_path, backlinks, server, path):
    write_graph(tmp_path / "mirror")
    write_graph(tmp_path / "cc-main-x/domain", "cc-main-x-domain-")
    for kind, rows in [("vertices", list(enumerate(HOSTS))), ("edges", LINKS)]:
        parts = [f"split/{kind}/part-{number}.txt.gz" for number in (0, 1)]
        write(tmp_path / parts[0], rows[:3])
        write(tmp_path / parts[1], rows[3:])
        write(tmp_path / f"cc-main-x/host/cc-main-x-host-{kind}.paths.gz", "\n".join(parts))
    assert sources(backlinks(f"{server.url}/{path}").leads({"a.test"})) == LINKING_TO_A
    server.requests.clear()
    assert sources(backlinks(f"{server.url}/{path}").leads({"a.test"})) == LINKING_TO_A
    assert server.requests == []


def test_a_source_that_fails_is_reported_and_the_others_go_on(tmp_path, backlinks, server):
    edges = write_graph(tmp_path / "cc") / "edges.txt.gz"
    edges.write_bytes(edges.read_bytes()[:-10])
    found = backlinks(edges.parent, f"{server.url}/missing/", write(tmp_path / "x.csv", EXPORTS["plain"]))
    assert sources(found.leads({"a.test"})) == {"http://fan.test/links"}
    assert len(found.failures) == 2
    assert "404" in found.failures[1]
    assert not list(tmp_path.glob("cache/*"))


@pytest.mark.parametrize("name", ["missing.csv", "."])
def test_a_path_that_is_no_source_is_refused(tmp_path, backlinks, name):
    with pytest.raises(InputError, match="Common Crawl graph"):
        backlinks(tmp_path / name)
