"""A directed graph in compact arrays."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

NodeIds = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Nodes are numbered in the order of their names, and each ordered pair is linked at most once."""

    names: pa.Array  # sorted; strings, or integers where the file has integers
    out: csr_array  # row v holds the nodes that v links to
    into: csr_array  # row v holds the nodes that link to v
    sites: NodeIds | None = None  # at level page or host: one number for each site
    fetched: Mask | None = None  # in a crawl: the nodes whose links were read
    unreadable: Mask | None = None  # in a crawl: the nodes that are alive but would not be read

    @classmethod
    def from_ids(cls, names: pa.Array, source: NodeIds, target: NodeIds) -> Self:
        out = csr_array((np.ones(len(source), bool), (source, target)), shape=(len(names), len(names)))
        return cls(names, out, out.T.tocsr())

    @classmethod
    def from_names(cls, source: Any, target: Any, also: Iterable[str] = ()) -> Self:
        """Build a graph from two columns of names, and any nodes that `also` exist."""
        ends = [pa.array(column, pa.large_string()) for column in (source, target, also)]
        names = pc.unique(pa.chunked_array(ends)).sort()
        return cls.from_ids(names, *(pc.index_in(end, names).to_numpy() for end in ends[:2]))

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Graph of {len(self):,} nodes and {self.out.nnz:,} links>"

    def find(self, name: str) -> int | None:
        key: str | int = name
        if pa.types.is_integer(self.names.type):
            if not name.removeprefix("-").isdecimal():
                return None
            key = int(name)
        node = bisect_left(self.names, key, key=lambda scalar: scalar.as_py())
        return node if node < len(self) and str(self.names[node].as_py()) == name else None

    def names_of(self, nodes: Iterable[int]) -> list[str]:
        return [str(name) for name in self.names.take(np.fromiter(nodes, np.int64)).to_pylist()]
