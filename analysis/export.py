from pathlib import Path
from typing import Annotated

from typer import Option

from webcomm.report.exports import DEFAULT_NAMES, Format, export
from webcomm.report.results import latest_findings
from webcomm.report.terminal import say
from webcomm.script import FolderPath, run
from webcomm.store.folder import CrawlFolder


def main(
    folder: FolderPath,
    format: Annotated[Format, Option(case_sensitive=False, help="csv is two tables, of nodes and of edges.")] = "gexf",
    out: Annotated[Path | None, Option(help="The file to write. Default: one in the crawl folder.")] = None,
) -> None:
    """Write a crawl's latest cut, or the whole crawl if it has none, for Gephi, a spreadsheet or a blocker."""
    findings = latest_findings(CrawlFolder.open(folder), whole=True)
    for file in export(findings, format, out or folder / DEFAULT_NAMES[format]):
        say(f"Wrote {file}")


if __name__ == "__main__":
    run(main)
