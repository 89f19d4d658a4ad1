"""Common Crawl's host or domain graph: `id<TAB>reversed name` in one set of files, and `from<TAB>to` in another."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from webcomm.backlinks.release import Release, find_release, open_part
from webcomm.backlinks.source import InLink, Targets
from webcomm.store.folder import replacing
from webcomm.urls.site import is_platform

HOSTS_PER_TARGET = 1000
_BLOCK_BYTES = 1 << 20
_LINKS_BETWEEN_SAMPLES = 1 << 20
_VERTEX = {"f0": pa.int64(), "f1": pa.string()}
_EDGE = {"f0": pa.binary(), "f1": pa.int64()}  # few sources are ever needed as numbers


class CommonCrawl:
    """In-links take a scan of the whole graph, so one scan serves all targets, and its answers are kept on disk."""

    def __init__(self, location: str, cache: Path) -> None:
        self._location, self._cache = location, cache
        self._release = None if "://" in location else find_release(location)

    def in_links(self, targets: Targets) -> Iterator[InLink]:
        # The graph knows no folders, and a platform's hosts are not the platform's own.
        hosts = [name for name in targets.names if "/" not in name and not is_platform(name)]
        if missing := [name for name in hosts if not self._answer(name).exists()]:
            self._release = self._release or find_release(self._location)
            self._cache.mkdir(parents=True, exist_ok=True)
            for name, linking in _scan(self._release, missing).items():
                with replacing(self._answer(name)) as draft:
                    draft.write_text(json.dumps(linking))
        return (InLink(host, name) for name in hosts for host in json.loads(self._answer(name).read_bytes()))

    def _answer(self, name: str) -> Path:
        version = self._release.version if self._release and self._release.version else self._location
        return self._cache / f"{sha256(f'{version} {name}'.encode()).hexdigest()}.json"


def _scan(release: Release, names: list[str]) -> dict[str, list[str]]:
    """The hosts that link to each name or to its subdomains."""
    owners = _vertices_within(release, names)
    linking = _linking_vertices(release, owners) if len(owners) else {}
    wanted = pa.array(sorted(set().union(*linking.values())), pa.int64())
    hosts: dict[int, str] = {}
    for block in _blocks(release.vertices, _VERTEX) if len(wanted) else ():
        found = block.filter(pc.is_in(block["f0"], wanted))
        hosts.update(zip(found["f0"].to_pylist(), map(_reverse, found["f1"].to_pylist()), strict=True))
    return {name: sorted(hosts[vertex] for vertex in linking.get(name, ()) if vertex in hosts) for name in names}


def _vertices_within(release: Release, names: list[str]) -> dict[int, list[str]]:
    owners: dict[int, list[str]] = {}
    alone = {name: Targets([name]) for name in names}
    for block in _blocks(release.vertices, _VERTEX):
        if pc.any(pc.greater(block["f1"][:-1], block["f1"][1:])).as_py():
            block = block.sort_by("f1")
        column = block["f1"].combine_chunks()
        first, last = str(column[0]), str(column[-1])
        for name in names:
            stem = _reverse(name)
            if stem <= last and first < f"{stem}/":
                # Other domains lie in between: org.a, org.a-b, org.a.www.
                start, stop = (bisect_left(column, bound, key=str) for bound in (stem, f"{stem}/"))
                for row in block[start:stop].to_pylist():
                    if alone[name].holding(f"http://{_reverse(row['f1'])}/"):
                        owners.setdefault(row["f0"], []).append(name)
    return owners


def _linking_vertices(release: Release, owners: dict[int, list[str]]) -> dict[str, set[int]]:
    wanted = np.zeros(max(owners) + 2, bool)  # the last slot answers for all higher numbers
    wanted[list(owners)] = True
    found, limit = [np.empty((2, 0), np.int64)], _LINKS_BETWEEN_SAMPLES
    for block in _blocks(release.edges, _EDGE):
        links = block.take(np.flatnonzero(wanted.take(block["f1"].to_numpy(), mode="clip")))
        found.append(np.stack([column.cast(pa.int64()).to_numpy() for column in links.columns]))
        if sum(part.shape[1] for part in found) > limit:
            found = [_sample(np.hstack(found))]
            limit = 2 * found[0].shape[1] + _LINKS_BETWEEN_SAMPLES
    linking: dict[str, set[int]] = defaultdict(set)
    for source, target in _sample(np.hstack(found)).T.tolist():
        for name in set(owners[target]).difference(owners.get(source, ())):
            linking[name].add(source)
    return {name: set(sorted(vertices, key=_shuffled)[:HOSTS_PER_TARGET]) for name, vertices in linking.items()}


def _sample(links: NDArray[np.int64]) -> NDArray[np.int64]:
    """At most HOSTS_PER_TARGET links to each vertex."""
    sources, targets = links = links[:, np.argsort(links[1] << 32 | _shuffled(links[0]))]
    return links[:, np.arange(len(sources)) - targets.searchsorted(targets) < HOSTS_PER_TARGET]


def _shuffled(vertex: Any) -> Any:
    """A fixed order that looks random. The lowest numbers themselves would all be hosts that end in `.a…`."""
    return vertex * 0x9E3779B1 & 0xFFFFFFFF


def _blocks(parts: list[str], types: dict[str, pa.DataType]) -> Iterator[pa.Table]:
    reading = pyarrow.csv.ReadOptions(use_threads=False, block_size=4 * _BLOCK_BYTES, autogenerate_column_names=True)
    parsing = pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False)
    converting = pyarrow.csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[])
    for part in parts:
        with open_part(part) as stream:
            while lines := stream.read(_BLOCK_BYTES) + stream.readline(_BLOCK_BYTES):
                if not lines.isspace():
                    yield pyarrow.csv.read_csv(pa.BufferReader(lines), reading, parsing, converting)


def _reverse(host: str) -> str:
    return ".".join(reversed(host.split(".")))
