"""Where the files of a Common Crawl graph are: in a folder, or on a server."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urljoin
from urllib.request import Request, urlopen

from isal.igzip import IGzipFile

from webcomm.errors import InputError

_KINDS = ("vertices", "edges")
_FILE = re.compile(r"(.*)(?:vertices|edges)([^/]*\.(?:txt|gz))")
_PUBLISHED = re.compile(r"(.*/(cc-main-[^/]+))(?:/(host|domain))?/?")
_LISTING_BYTES = 1 << 22
_TIMEOUT = 60


@dataclass(frozen=True)
class Release:
    vertices: list[str]
    edges: list[str]
    version: str = ""  # changes when local files do; published files never change


def find_release(location: str) -> Release:
    release = _remote(location) if "://" in location else _local(Path(location))
    if not (release.vertices and release.edges):
        raise InputError(
            f"{location} is neither a crawl folder (no manifest.json) nor a Common Crawl graph "
            "(no files with `vertices` and `edges` in their names)."
        )
    return release


@contextmanager
def open_part(part: str) -> Iterator[BinaryIO]:
    remote = "://" in part
    with (
        urlopen(Request(part, headers={"User-Agent": "webcomm"}), timeout=_TIMEOUT)
        if remote
        else Path(part).open("rb") as raw
    ):
        yield IGzipFile(fileobj=raw) if part.endswith(".gz") else raw  # type: ignore[misc]


def _local(folder: Path) -> Release:
    files = [file for file in folder.rglob("[!.]*") if file.suffix in (".txt", ".gz") and ".paths" not in file.name]
    names = sorted(str(file.relative_to(folder)) for file in files)
    vertices, edges = ([str(folder / name) for name in parts] for parts in _by_kind(names))
    stats = [(file.resolve(), file.stat().st_size, file.stat().st_mtime_ns) for file in map(Path, vertices + edges)]
    return Release(vertices, edges, repr(stats))


def _remote(url: str) -> Release:
    if file := _FILE.fullmatch(url):
        found = [[f"{file[1]}{kind}{file[2]}"] for kind in _KINDS]
    elif published := _PUBLISHED.fullmatch(url):
        base, name, level = published[1], published[2], published[3] or "domain"
        found = [
            [f"{base}/{level}/{name}-{level}-{kind}.{'paths' if level == 'host' else 'txt'}.gz"] for kind in _KINDS
        ]
    else:
        url = f"{url.rstrip('/')}/"
        found = [[urljoin(url, name) for name in names] for names in _by_kind(_listed(url))]
    vertices, edges = ([part for entry in entries for part in _parts(entry)] for entries in found)
    return Release(vertices, edges)


def _by_kind(names: list[str]) -> list[list[str]]:
    """The two graphs number their vertices differently, so where both are present only the host graph is read."""
    kinds = [[name for name in names if kind in name] for kind in _KINDS]
    of_hosts = [[name for name in kind if "host" in name] for kind in kinds]
    return of_hosts if all(of_hosts) else kinds


def _parts(url: str) -> list[str]:
    if url.endswith("/"):
        return [urljoin(url, name) for name in _listed(url) if not name.endswith("/")]
    if url.endswith(".paths.gz"):
        return [urljoin(url, "/") + path for path in _text(url).split()]
    return [url]


def _listed(url: str) -> list[str]:
    """The entries of a server's folder listing."""
    return sorted(set(re.findall(r'href="(\w[\w.-]*(?:\.txt|\.gz|/))"', _text(url))))


def _text(url: str) -> str:
    with open_part(url) as stream:
        return stream.read(_LISTING_BYTES).decode(errors="replace")
