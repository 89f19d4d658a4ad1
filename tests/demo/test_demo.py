import json
import os

from tests.report.stored import rows
from webcomm.demo.topics import BIG_CATS
from webcomm.demo.web import DemoWeb


def test_the_demo_finds_the_big_cats_whatever_the_proxy_variables_say(tmp_path, webcomm):
    (tmp_path / "crawls/demo").mkdir(parents=True)
    result = webcomm("demo", env=os.environ | {"HTTP_PROXY": "not a proxy", "http_proxy": "not a proxy"})
    assert result.returncode == 0, result.stderr
    crawl = tmp_path / "crawls/demo-2"
    members = [row["node"] for row in rows(crawl / "community.csv")]
    cats = {host for host, site in DemoWeb().sites.items() if site.topic is BIG_CATS}
    assert set(members) <= cats
    assert len(members) >= 0.9 * len(cats)
    assert "moved" in [row["health"] for row in rows(crawl / "seeds.csv")]
    assert json.loads(webcomm("community", crawl, "--json").stdout)["members"] == members
