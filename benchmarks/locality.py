"""Time one community of 300 nodes inside a graph of 2M links, and inside one of 20M."""

import time
from statistics import median

import numpy as np
import pyarrow as pa
import typer

from webcomm import find_community
from webcomm.graph.graph import Graph

TOPIC, LINKS_A_NODE, HUBS = 300, 10, 20


def web(links: int) -> Graph:
    """Topics of equal size. Of a node's links 75% stay in its topic, 10% go to hubs and 15% go anywhere."""
    rng, nodes = np.random.default_rng(0), links // LINKS_A_NODE // TOPIC * TOPIC
    source = np.repeat(np.arange(nodes, dtype=np.int32), LINKS_A_NODE)
    kind = rng.random(len(source), np.float32)
    target = source // TOPIC * TOPIC + rng.integers(0, TOPIC, len(source), np.int32)
    target[kind < 0.25] = rng.integers(0, nodes, np.count_nonzero(kind < 0.25))
    target[kind < 0.1] = nodes + (HUBS * rng.random(np.count_nonzero(kind < 0.1)) ** 3).astype(int)
    return Graph.from_ids(pa.array(np.arange(nodes + HUBS)), source, target)


def measure(links: int) -> float:
    graph, seconds = web(links), []
    for _ in range(5):
        start = time.perf_counter()
        members = find_community(graph, ["0", "1", "2", "3"]).members
        seconds.append(time.perf_counter() - start)
    right = sum(int(member) < TOPIC for member in members)
    print(f"{graph.out.nnz:>10,} links: {median(seconds):.2f} s, {len(members)} members, {right} of the {TOPIC} right")
    return median(seconds)


def main(links: int = typer.Option(2_000_000, help="in the smaller graph")) -> None:
    small, large = measure(links), measure(10 * links)
    print(f"ten times the links take {large / small:.2f} times as long")


if __name__ == "__main__":
    typer.run(main)
