"""GML and GraphML files."""

import gzip
import re
import shutil
import warnings
import zlib
from itertools import chain
from pathlib import Path
from tempfile import NamedTemporaryFile

import igraph
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webcomm.errors import InputError
from webcomm.graph.graph import Graph
from webcomm.graph.memory import require_memory

_MEMORY_PER_BYTE = 20
_SERIAL = re.compile(r"n?\d+")


def load_markup(path: Path, form: str) -> Graph:
    """A link without a direction counts both ways. Nodes without links are kept."""
    parsed = _parse(path, form)
    given = pa.array(_names(parsed), pa.large_string())
    names = given.sort()
    ends = pc.index_in(given, names).to_numpy()[np.fromiter(chain.from_iterable(parsed.get_edgelist()), np.int64)]
    source, target = ends[::2], ends[1::2]
    if not parsed.is_directed():
        source, target = np.concatenate([source, target]), np.concatenate([target, source])
    return Graph.from_ids(names, source, target)


def _parse(path: Path, form: str) -> igraph.Graph:
    try:
        with NamedTemporaryFile() as plain, warnings.catch_warnings(action="ignore"):
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                if file.read(3) != b"\xef\xbb\xbf":
                    file.seek(0)
                shutil.copyfileobj(file, plain)
            plain.flush()
            require_memory(plain.tell() * _MEMORY_PER_BYTE, str(path))
            return igraph.Graph.Read(plain.name, format=form)
    except (igraph.InternalError, NotImplementedError, UnicodeError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        cause = re.sub(r"^Error at \S+ ", "", " ".join(str(error).split()))[:200]
        raise InputError(f"{path} is no valid {form.upper()} ({cause}). Export it again.") from None


def _names(parsed: igraph.Graph) -> list[str]:
    """The first attribute that tells all nodes apart. Ids that only count the nodes come last."""
    columns = {
        key: [str(int(value) if isinstance(value, float) and value.is_integer() else value) for value in parsed.vs[key]]
        for key in ("id", "name", "label")
        if key in parsed.vs.attributes()
    }
    usable = [names for names in columns.values() if len(set(names) - {""}) == len(names)]
    counting = list(map(str, range(parsed.vcount())))
    return next((names for names in usable if not all(map(_SERIAL.fullmatch, names))), (usable or [counting])[-1])
