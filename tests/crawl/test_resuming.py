import random
import resource
import signal
import time

import pytest

from tests.web import Reply, assert_complete, link_to, mesh, wait_until


@pytest.mark.parametrize("seed", [1, 2])
def test_kills_at_random_moments_lose_and_repeat_nothing(serve, start, crawl, seed):
    rng, web = random.Random(seed), serve(mesh(delay=0.15))
    for _ in range(3):
        process, before = start(web), len(web.asked)
        wait_until(lambda: len(web.asked) > before or process.poll() is not None)  # noqa: B023
        time.sleep(rng.uniform(1.5, 4.5))
        process.kill()
        process.wait()
    assert_complete(crawl(web))


def test_ctrl_c_does_not_wait_for_a_slow_server_and_the_crawl_goes_on_later(serve, start, crawl):
    pages = {"a.test/": link_to("/x", "slow.test"), "a.test/x": "x", "slow.test/": Reply("", delay=600)}
    web = serve(pages)
    process = start(web, DOWNLOAD_TIMEOUT=600)
    wait_until(lambda: len(web.fetched) == 3)
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    result = process.result()
    assert result.manifest["ended"]["reason"] == "interrupted"
    assert result.outcomes == {"a.test/": "ok", "a.test/x": "ok"}
    assert (result.out / "report.html").exists()
    pages["slow.test/"] = "quick now"
    assert crawl(web).outcomes["slow.test/"] == "ok"
    assert web.fetched[3:] == ["slow.test/"]


def test_a_full_disk_stops_the_crawl_in_a_state_that_resumes(serve, crawl):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    web = serve(mesh())
    assert crawl(web, succeeds=False, preexec_fn=limit_file_size).stderr.startswith("Cannot write the crawl folder")
    assert_complete(crawl(web))


def test_a_higher_max_pages_extends_a_finished_crawl(serve, crawl):
    web = serve(mesh())
    assert crawl(web, max_pages=100).manifest["ended"]["reason"] == "max_pages"
    assert 100 <= len(web.fetched) <= 105
    assert_complete(crawl(web))
    assert len(web.fetched) == len(set(web.fetched))


def test_a_folder_in_use_or_with_another_crawl_is_refused(serve, start, crawl):
    web = serve({"a.test/": Reply("a", delay=600)})
    first = start(web)
    wait_until(lambda: web.fetched)
    assert "in use by another process" in crawl(web, succeeds=False).stderr
    first.kill()
    first.wait()
    assert "other seeds" in crawl(web, succeeds=False, seeds="b.test").stderr
    assert "another spider" in crawl(web, "focused", succeeds=False).stderr
    assert web.fetched == ["a.test/"]


def test_seeds_that_were_all_dead_are_tried_again(serve, crawl):
    pages = {}
    web = serve(pages)
    error = crawl(web, succeeds=False, seeds="a.test,b.test").stderr
    assert "http://a.test/ (http-error" in error
    assert "http://b.test/ (http-error" in error
    pages["a.test/"] = "back"
    assert crawl(web, seeds="a.test,b.test").outcomes == {"a.test/": "ok", "b.test/": "http-error"}


def test_a_download_that_a_time_limit_cuts_short_is_no_failure(crawl):
    result = crawl(
        {"a.test/": link_to("/slow"), "a.test/slow": Reply("", delay=600)}, CLOSESPIDER_TIMEOUT=4, RETRY_TIMES=0
    )
    assert result.outcomes == {"a.test/": "ok"}
