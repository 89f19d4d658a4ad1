"""Time and memory of `webcomm bowtie` on 20M links, on ten times as many, and on 20M links between URLs."""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from measuring import WEBCOMM, Cost, measure

BRODER_LINKS = 1_466_000_000
BATCH = 1_000_000


def shown(cost: Cost, scale: float = 1) -> str:
    return f"{cost.cpu_seconds * scale:.1f} CPU-s, {cost.gigabytes * scale:.2f} GB"


def write_graph(path: Path, links: int, links_per_node: int, urls: bool) -> None:
    """Skewed degrees and shuffled names. A quarter of the nodes has no in-links, and another no out-links."""
    random, nodes = np.random.default_rng(0), links // links_per_node
    names, quarter = random.permutation(nodes), nodes // 4
    schema = pa.schema(dict.fromkeys(("source", "target"), pa.string() if urls else pa.int64()))
    with pq.ParquetWriter(path, schema) as writer:
        for start in range(0, links, BATCH):
            source, target = (
                (3 * quarter * random.random(min(BATCH, links - start)) ** skew).astype(int) for skew in (2, 4)
            )
            columns = names[source], names[quarter + target * 104_729 % (3 * quarter)]
            writer.write_table(pa.table(list(map(as_urls if urls else pa.array, columns)), schema=schema))


def as_urls(numbers: np.ndarray) -> pa.Array:
    site, page = (pa.array(part).cast(pa.string()) for part in (numbers // 50, numbers))
    return pc.binary_join_element_wise("https://www.site-", site, ".example/articles/2024/a-typical-title-", page, "")


def bow_tie(links: int, links_per_node: int = 10, urls: bool = False) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "links.parquet")
        with ProcessPoolExecutor(1) as pool:  # a child's peak memory would include this process's
            pool.submit(write_graph, path, links, links_per_node, urls).result()
        return measure(WEBCOMM, "bowtie", path, "--json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, default=20_000_000, help="in the smaller graph")
    links = parser.parse_args().links
    small, large, urls = bow_tie(links), bow_tie(10 * links), bow_tie(links, links_per_node=4, urls=True)
    scale = BRODER_LINKS / (10 * links)
    print(f"{links:,} links: {shown(small)}")
    print(f"{10 * links:,} links: {shown(large)}; {large.cpu_seconds / small.cpu_seconds:.1f} times as long")
    print(f"Broder's {BRODER_LINKS:,} links, in proportion: {shown(large, scale)}")
    print(f"{links:,} links between URLs: {shown(urls)}")


if __name__ == "__main__":
    main()
