"""Small graphs with known communities."""

import random
from itertools import permutations

from webcomm.graph.graph import Graph


def names(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def clique(prefix, size=10):
    return list(permutations(names(prefix, size), 2))


def topic(prefix, size=40, links=6):
    """Each node links to the next, so that all are linked to, and to a few others at random."""
    rng, nodes = random.Random(prefix), names(prefix, size)
    ring = zip(nodes, nodes[1:] + nodes[:1], strict=True)
    return [*ring, *((a, b) for a in nodes for b in rng.sample(nodes, links - 1) if a != b)]


def topics(prefixes, size=40, links=6, bridges=4):
    """Topics with a few links between each two."""
    rng = random.Random(prefixes)
    pairs = [*permutations(prefixes, 2)] * (bridges // 2)
    across = [(f"{a}{rng.randrange(size)}", f"{b}{rng.randrange(size)}") for a, b in pairs]
    return [link for prefix in prefixes for link in topic(prefix, size, links)] + across


def graph_of(links, also=()):
    return Graph.from_names([a for a, _ in links], [b for _, b in links], also)


TWO_CLIQUES = [*clique("a"), *clique("b"), ("a9", "b9")]
