"""F1 of the whole community, and precision of its first 20 members, on the labelled graphs beside the checkout."""

import sys
from typing import Annotated

import numpy as np
import typer
from measuring import PROVING

from webcomm import find_community, load_graph

sys.path.append(str(PROVING))
from labelled import GRAPHS, Case, Labelled

FIRST = 20


def score(case: Case, members: list[str]) -> list[float]:
    """The seeds earn nothing, and a community of only the seeds has a precision of 0."""
    return [case.score(set(members))[0], case.score(set(members[: len(case.seeds) + FIRST]))[1]]


def main(
    seeds: int = 4,
    cases: Annotated[int, typer.Option(help="for each graph and draw")] = 30,
    draw: Annotated[list[int], typer.Option(help="repeat it for the mean of several draws")] = [0],  # noqa: B006
) -> None:
    print(f"{'':16}{'F1':>7}{f'first {FIRST}':>10}")
    rows = []
    for folder in sorted(GRAPHS.iterdir()):
        graph, labelled = load_graph(folder / "edges.tsv"), Labelled(folder)
        drawn = [case for number in draw for case in labelled.cases(cases, seeds, number)]
        rows.append(np.mean([score(case, find_community(graph, case.seeds).members) for case in drawn], axis=0))
        print("{:16}{:7.3f}{:10.3f}".format(folder.name, *rows[-1]), flush=True)
    print("{:16}{:7.3f}{:10.3f}".format("mean", *np.mean(rows, axis=0)))


if __name__ == "__main__":
    typer.run(main)
