"""From batches of named links to a graph, with no Python object for each link."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from webcomm.graph.graph import Graph, Pairs, chunks, pair_up
from webcomm.graph.memory import require_memory

_LEAST_BYTES_TO_MERGE = 64 << 20
_LOADING_BYTES_PER_LINK = 20
_LOADING_BYTES_PER_NAME = 100


@dataclass(frozen=True)
class NamedLinks:
    batches: Iterable[list[pa.Array]]  # sources and targets
    expected: int  # about how many links there are
    span: range | None = None  # where the names are integers that lie close together: the lowest to the highest


def numbered(links: NamedLinks) -> Graph:
    require_memory(links.expected * _LOADING_BYTES_PER_LINK, f"A graph of about {links.expected:,} links")
    if links.span:
        pairs = _joined(_offsets(links.batches, links.span), links.expected)
        present = np.zeros(len(links.span), bool)
        for chunk in chunks(pairs.view(np.int32)):
            present[chunk.astype(np.intp)] = True
        values = np.flatnonzero(present) + links.span.start
        names = pa.Array.from_buffers(pa.int64(), len(values), [None, pa.py_buffer(values)])  # also without pandas
        numbers = np.cumsum(present, dtype=np.int32) - 1
    else:
        dictionary = _Dictionary()
        pairs = _joined(dictionary.encode(links.batches), links.expected)
        order = pc.sort_indices(dictionary.names).to_numpy()
        names = dictionary.names.take(order)
        del dictionary
        numbers = np.empty(len(names), np.int32)
        numbers[order] = np.arange(len(names))
    pa.default_memory_pool().release_unused()
    for chunk in chunks(pairs.view(np.int32)):
        chunk[:] = numbers.take(chunk, mode="clip")
    return Graph.from_pairs(names, pairs)


class _Dictionary:
    """Numbers names in order of appearance."""

    def __init__(self) -> None:
        self.names = pa.array([], pa.large_string())

    def encode(self, batches: Iterable[list[pa.Array]]) -> Iterator[Pairs]:
        # Each merge hashes the known names again, so it waits for as many new bytes: the total stays linear.
        waiting: list[pa.Array] = []
        size = 0
        for batch in batches:
            waiting += [column.cast(pa.int64() if _is_int(column) else pa.large_string()) for column in batch]
            size += sum(column.nbytes for column in waiting[-2:])
            if size > max(self.names.nbytes, _LEAST_BYTES_TO_MERGE):
                yield from self._merge(waiting)
                waiting, size = [], 0
        yield from self._merge(waiting)

    def _merge(self, columns: list[pa.Array]) -> Iterator[Pairs]:
        if not (columns := [column for column in columns if len(column)]):
            return
        require_memory(
            3 * self.names.nbytes + len(self.names) * _LOADING_BYTES_PER_NAME,
            f"Numbering more than {len(self.names):,} names",
        )
        known = self.names.cast(columns[0].type)
        encoded = pa.chunked_array([known, *columns]).dictionary_encode().chunks[-len(columns) :]
        self.names = encoded[-1].dictionary
        for source, target in zip(encoded[::2], encoded[1::2], strict=True):
            yield pair_up(_numpy(source.indices), _numpy(target.indices))


def _offsets(batches: Iterable[list[pa.Array]], span: range) -> Iterator[Pairs]:
    for source, target in batches:
        yield pair_up(*(_numpy(column.cast(pa.int64())) - span.start for column in (source, target)))


def _joined(batches: Iterable[Pairs], expected: int) -> Pairs:
    """Concatenate without holding the links twice."""
    pairs, count = np.empty(expected, np.int64), 0
    for batch in batches:
        if count + len(batch) > len(pairs):
            require_memory(count * _LOADING_BYTES_PER_LINK, f"A graph of more than {count:,} links")
            pairs.resize((count + len(batch)) * 5 // 4, refcheck=False)
        pairs[count : count + len(batch)] = batch
        count += len(batch)
    return pairs[:count]


def _is_int(column: pa.Array) -> bool:
    return pa.types.is_integer(column.type)


def _numpy(column: pa.Array) -> NDArray[Any]:
    return np.from_dlpack(column)  # `to_numpy` would import pandas
