"""The frontier's plain records."""

from dataclasses import dataclass
from typing import NamedTuple

from webcomm.urls.address import Address


class Hop(NamedTuple):
    """A redirect that has been followed."""

    url: str
    status: int
    cookies: list[str]


@dataclass(slots=True)
class Task:
    """A page to fetch. It stays one task through its redirects and retries."""

    address: Address
    depth: int = 0
    priority: float = 0  # lowest first; ties in the order of offering
    round: int = 0
    hops: tuple[Hop, ...] = ()
    failures: int = 0
    render: bool = False
