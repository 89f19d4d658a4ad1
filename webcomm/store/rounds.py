"""The community as it stood after each round of a focused crawl, one small file a round."""

import json
from dataclasses import dataclass

from webcomm.errors import InputError
from webcomm.store.folder import CrawlFolder, replacing


@dataclass(frozen=True)
class Round:
    number: int  # the seeds are fetched in round 0
    pages: int  # fetched so far
    sites: int  # read so far
    members: list[str]
    exhausted: list[str]  # nodes of which no unread page is likely to yield links


def write_round(folder: CrawlFolder, record: Round) -> None:
    (folder.path / "rounds").mkdir(exist_ok=True)
    with replacing(folder.path / "rounds" / f"{record.number:04}.json") as draft:
        draft.write_text(json.dumps(vars(record)), encoding="utf-8")


def read_rounds(folder: CrawlFolder, since: int = 0) -> list[Round]:
    """The rounds that ended in a cut, oldest first."""
    rounds = []
    for file in folder.path.glob("rounds/[0-9]*.json"):
        try:
            if int(file.stem) >= since:
                rounds.append(Round(**json.loads(file.read_bytes())))
        except (ValueError, TypeError):
            raise InputError(f"{file} is damaged. Move it away to go on without it.") from None
    return sorted(rounds, key=lambda record: record.number)
