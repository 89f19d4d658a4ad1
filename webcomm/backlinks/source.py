"""What a source of in-links is asked, and what it answers."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple, Protocol

from webcomm.urls.site import is_within, site_of


class InLink(NamedTuple):
    source: str  # a URL or a host, as the source has it
    target: str  # one of the targets


class Targets:
    """The sites whose in-links are wanted. A host or a folder that was split off a site is a target of its own."""

    def __init__(self, names: Collection[str], seeds: Collection[str] = ()) -> None:
        self.names, self.seeds = sorted(names), sorted(set(seeds) & set(names))
        self.by_site: dict[str, list[str]] = defaultdict(list)
        for name in sorted(names, key=len, reverse=True):
            self.by_site[site_of(f"http://{name}/")].append(name)

    def holding(self, key: str) -> str | None:
        """The narrowest target to which a page belongs."""
        site = site_of(key)
        return next((name for name in self.by_site.get(site, ()) if name == site or is_within(key, name)), None)


class Source(Protocol):
    def in_links(self, targets: Targets) -> Iterable[InLink]: ...
