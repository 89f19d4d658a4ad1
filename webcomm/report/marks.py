"""Where the report's figures put their marks. The template turns the marks into SVG."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, log10

import numpy as np

from webcomm.report.layout import Points
from webcomm.report.network import Network, Node

WIDTH, HEIGHT = 800, 560
_MARGIN = complex(70, 26)
_MOST_LINES = 2_500
_MOST_LABELS = 16
_LABEL_LENGTH = 28
_LETTER, _LINE = 7.2, 20  # the room that a label needs
_COLOURED_GROUPS = 5


@dataclass(frozen=True)
class Dot:
    node: Node
    at: complex
    radius: float
    colour: int | None  # the number of its group, if there are several
    label: str


@dataclass(frozen=True)
class Map:
    dots: list[Dot]  # the most important last, so that they lie on top
    inner_lines: str  # SVG path data
    outer_lines: str
    line_opacity: float
    groups: list[str]


@dataclass(frozen=True)
class Tail:
    """The number of nodes with at least each degree, on logarithmic axes that run from 0 to 1."""

    points: list[tuple[float, float]]
    x_decades: int
    y_decades: int


def draw_map(network: Network) -> Map:
    nodes, (source, target), at = network.nodes, network.ends, network.positions
    points = _stretched(at.real, WIDTH, _MARGIN.real) + 1j * _stretched(at.imag, HEIGHT, _MARGIN.imag)
    is_inner = np.array([node.member or node.role == "crawled" for node in nodes], bool)
    is_seed = np.array([node.role == "seed" for node in nodes], bool)
    cited = np.bincount(target[is_inner[source]], minlength=len(nodes))
    largest = np.clip(130 / (len(nodes) + 1) ** 0.5, 4, 13)
    radii = largest * (0.3 + 0.7 * np.sqrt(cited / cited[is_inner].max(initial=1)).clip(max=1))
    radii = np.where(is_seed, np.maximum(radii, 5), np.where(is_inner, radii, np.maximum(0.7 * radii, 0.35 * largest)))

    order = np.lexsort([-cited, ~is_inner, ~is_seed]).tolist()
    labels = dict(_labels([nodes[place].node for place in order], (points - 1j * radii)[order].tolist()))
    groups = list(dict.fromkeys(node.group for node in nodes if node.group))
    colours = {group: number for number, group in enumerate(groups[:_COLOURED_GROUPS])} if len(groups) > 1 else {}
    dots = [
        Dot(node, point, radius, colours.get(node.group or ""), labels.get(node.node, ""))
        for node, point, radius in zip(nodes, points.tolist(), radii.tolist(), strict=True)
    ]
    drawn = np.random.default_rng(0).permutation(len(source))[:_MOST_LINES]
    inner = is_inner[source[drawn]] & is_inner[target[drawn]]
    inner_lines, outer_lines = (
        _lines(points[source[some]], points[target[some]]) for some in (drawn[inner], drawn[~inner])
    )
    opacity = min(0.5, 8 / (len(drawn) + 1) ** 0.5)
    return Map([dots[place] for place in reversed(order)], inner_lines, outer_lines, opacity, list(colours))


def draw_tail(counts: dict[int, int]) -> Tail:
    degrees = sorted(counts)
    at_least = np.cumsum([counts[degree] for degree in reversed(degrees)])[::-1].tolist()
    x_decades, y_decades = (max(1, ceil(log10(max(values, default=1)))) for values in (degrees, at_least))
    points = [(log10(x) / x_decades, log10(y) / y_decades) for x, y in zip(degrees, at_least, strict=True)]
    return Tail(points, x_decades, y_decades)


def _stretched(values: np.ndarray, length: float, margin: float) -> np.ndarray:
    if not len(values) or not np.ptp(values):
        return np.full(len(values), length / 2)
    return margin + (values - values.min()) / np.ptp(values) * (length - 2 * margin)


def _lines(starts: Points, ends: Points) -> str:
    pairs = zip(starts.tolist(), ends.tolist(), strict=True)
    return "".join(f"M{start.real:.0f} {start.imag:.0f}L{end.real:.0f} {end.imag:.0f}" for start, end in pairs)


def _labels(names: list[str], places: list[complex]) -> Iterator[tuple[str, str]]:
    """Label the first nodes whose labels cover no earlier one."""
    taken: list[tuple[complex, float]] = []
    for name, place in zip(names[: 4 * _MOST_LABELS], places, strict=False):
        label = name.partition("://")[2] or name
        label = label if len(label) <= _LABEL_LENGTH else f"{label[: _LABEL_LENGTH - 1]}…"
        reach = len(label) * _LETTER / 2 + 4
        covers = any(abs((place - at).real) < reach + wide and abs((place - at).imag) < _LINE for at, wide in taken)
        if not covers and len(taken) < _MOST_LABELS:
            taken.append((place, reach))
            yield name, label
