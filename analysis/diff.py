from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from webcomm.report.changes import Snapshot, compare
from webcomm.report.terminal import say, show_json, show_table
from webcomm.script import JsonFlag, run

ROWS_SHOWN = 20
LINK = ["From", "To", "On the page"]
CrawlOrCut = Annotated[Path, Argument(help="A crawl folder, or one of its cuts: FOLDER/cuts/N.")]


def main(old: CrawlOrCut, new: CrawlOrCut, json: JsonFlag = False) -> None:
    """List the members and links that were gained and lost between two crawls."""
    changes = compare(Snapshot(old), Snapshot(new))
    if json:
        show_json(changes)
        return
    say(f"Members kept: {changes.members_kept:,}. Links kept: {changes.links_kept:,}.")
    _show("Members gained", ["Member", "Before"], changes.members_gained)
    _show("Members lost", ["Member", "Now"], changes.members_lost)
    _show("Links that are new", LINK, changes.links_new)
    _show("Links on pages that were not fetched before", LINK, changes.links_first_fetched)
    _show("Links that are gone", LINK, changes.links_gone)
    _show("Links on pages that were not fetched this time", LINK, changes.links_not_fetched)


def _show(title: str, header: list[str], rows: Sequence[Any]) -> None:
    say(f"{title}: {len(rows):,}")
    if rows:
        show_table(header, map(astuple, rows[:ROWS_SHOWN]))
        say(f"  … and {len(rows) - ROWS_SHOWN:,} more, which --json lists" if len(rows) > ROWS_SHOWN else "")


if __name__ == "__main__":
    run(main)
