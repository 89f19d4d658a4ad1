"""Leads from all the sources of in-links that a user named."""

import logging
import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from http.client import HTTPException
from pathlib import Path
from typing import Any

import pyarrow as pa
from isal import isal_zlib

from webcomm.backlinks.common_crawl import CommonCrawl
from webcomm.backlinks.earlier_crawl import EarlierCrawl
from webcomm.backlinks.export import open_export
from webcomm.backlinks.source import InLink, Source, Targets
from webcomm.errors import InputError
from webcomm.store.folder import CrawlFolder
from webcomm.store.records import Lead
from webcomm.urls.address import Address, is_web, typed_address

LEADS_PER_TARGET = 200
_FAILURES: Any = (OSError, EOFError, ValueError, HTTPException, isal_zlib.error, pa.ArrowException)

logger = logging.getLogger(__name__)


class Backlinks:
    """A source that cannot be opened is an `InputError`. One that fails later is noted in `failures` and dropped."""

    def __init__(self, locations: Iterable[str], cache: Path | None = None) -> None:
        cache = cache or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "webcomm", "commoncrawl")
        self._sources = {location: open_source(location, cache) for location in locations}
        self._asked: set[str] = set()
        self.failures: list[str] = []

    def leads(self, targets: Collection[str], seeds: Collection[str] = ()) -> list[Lead]:
        """Leads for the targets that were not asked about before. This may take long."""
        new = Targets(set(targets) - self._asked, seeds)
        self._asked.update(targets)
        leads: list[Lead] = []
        for location, source in list(self._sources.items()) if new.names else ():
            try:
                leads += list(_best(source.in_links(new), new, location))
            except _FAILURES as error:
                self.failures.append(f"The back-link source {location} failed: {error}".splitlines()[0])
                logger.warning(self.failures[-1])
                del self._sources[location]
        return leads


def open_source(location: str, cache: Path) -> Source:
    if is_web(location):
        return CommonCrawl(location, cache)
    path = Path(location).expanduser()
    if (path / "manifest.json").exists():
        return EarlierCrawl(CrawlFolder.open(path))
    if path.is_dir():
        return CommonCrawl(str(path), cache)
    if path.is_file():
        return open_export(path)
    raise InputError(f"{location}: no such back-link source. Give an export file, a crawl or a Common Crawl graph.")


def _best(links: Iterable[InLink], targets: Targets, origin: str) -> Iterator[Lead]:
    """For each target, one page of each linking site. Sites and pages that link to more targets come first."""
    address_of = cache(typed_address)
    pages: dict[str, set[Address]] = defaultdict(set)
    for link in links:
        if (page := address_of(link.source)) and targets.holding(page.key) != link.target:
            pages[link.target].add(page)
    page_reach = Counter(page for linking in pages.values() for page in linking)
    site_reach = Counter(site for linking in pages.values() for site in {page.site for page in linking})

    def rank(page: Address) -> tuple[int, int, int, str]:
        return -site_reach[page.site], -page_reach[page], zlib.crc32(page.url.encode()), page.url

    for target in sorted(pages):
        by_site: dict[str, Address] = {}
        for page in sorted(pages[target], key=rank):
            by_site.setdefault(page.site, page)
        yield from (Lead(page.url, target, origin) for page in list(by_site.values())[:LEADS_PER_TARGET])
