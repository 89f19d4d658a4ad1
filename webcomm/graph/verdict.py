"""Why a node is in a community, or is not."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from webcomm.graph.finding import Finding, Question, Reason
from webcomm.graph.graph import NodeIds
from webcomm.graph.neighbourhood import among, votes

Flag = Literal["no member links to it", "unreadable", "stray seed"]

NEAR_MISSES = 200


@dataclass(frozen=True)
class Verdict:
    node: str
    member: bool
    reason: Reason
    confidence: float  # from 0 to 1 that it belongs: a score to rank by, not a probability
    links_inside: int  # neighbours, in either direction, that are members
    links_outside: int
    linked_from: list[str]  # the members that link to it, best first
    links_to: list[str]  # the members that it links to, best first
    group: str  # its group of seeds, a key of `Community.groups`; empty for a non-member and a stray seed
    flags: list[Flag]


class Judge:
    """Ranks what a method found, and gives a verdict on any node of the graph."""

    def __init__(self, question: Question, finding: Finding) -> None:
        self.finding, self.graph = finding, finding.near.graph
        near = finding.near
        self.strays = question.seeds[~np.isin(question.seeds, np.concatenate(finding.groups))]
        self.confidence = np.where(near.mask(np.setdiff1d(question.pinned, self.strays)), 1, finding.confidence)

        order = np.argsort(-self.confidence, kind="stable")
        self.members = np.append(
            question.seeds, near.nodes[order[(finding.inside & ~near.mask(question.seeds))[order]]]
        )
        self.names = self.graph.names_of(self.members)
        self.rank = {node: rank for rank, node in enumerate(self.members.tolist())}
        missed = ~finding.inside & (near.links @ finding.inside > 0) & ~near.mask(question.sinks)
        self.near_misses = near.nodes[order[missed[order]]][:NEAR_MISSES]

        # A later reason overrides an earlier one.
        stated: list[tuple[Reason, NodeIds]] = [
            *finding.barred.items(),
            ("linked", self.members),
            ("excluded", question.excluded),
            ("sink", question.sinks),
            ("included", question.included),
            ("seed", question.seeds),
        ]
        self.reasons = {node: reason for reason, nodes in stated for node in nodes.tolist()}

    def verdicts(self, nodes: NodeIds) -> list[Verdict]:
        graph, members = self.graph, self.finding.members
        out, into = votes(graph, graph.out, nodes), votes(graph, graph.into, nodes)
        degrees = np.diff((out + into).indptr).tolist()
        rank = np.argsort(self.members)
        links_to, linked_from = (
            [[self.names[place] for place in np.sort(rank[row])] for row in np.split(rows.indices, rows.indptr[1:-1])]
            for rows in (among(out, members), among(into, members))
        )
        return [*map(self._verdict, nodes.tolist(), graph.names_of(nodes), degrees, linked_from, links_to)]

    def _verdict(self, node: int, name: str, degree: int, linked_from: list[str], links_to: list[str]) -> Verdict:
        finding, member, stray = self.finding, node in self.rank, node in self.strays
        place = np.searchsorted(finding.near.nodes, node)
        weighed = place < len(finding.near) and finding.near.nodes[place] == node
        inside = len({*linked_from, *links_to})
        by_links: Reason = "too few links" if linked_from else "only links in" if links_to else "no links"
        flags: dict[Flag, bool] = {
            "no member links to it": member and not linked_from,
            "unreadable": self.graph.unreadable is not None and self.graph.unreadable[node],
            "stray seed": stray,
        }
        return Verdict(
            node=name,
            member=member,
            reason=self.reasons.get(node, by_links),
            confidence=float(self.confidence[place]) if weighed else 0.0,
            links_inside=inside,
            links_outside=degree - inside,
            linked_from=linked_from,
            links_to=links_to,
            group=self.names[self.rank[finding.groups[finding.group[place]][0]]] if member and not stray else "",
            flags=[flag for flag, raised in flags.items() if raised],
        )
