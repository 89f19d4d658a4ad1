from webcomm.report.page import write_report
from webcomm.report.results import latest_findings
from webcomm.report.terminal import say
from webcomm.script import FolderPath, run
from webcomm.store.folder import CrawlFolder


def main(folder: FolderPath) -> None:
    """Write report.html for a crawl's latest cut, or for the whole crawl if it has none."""
    write_report(latest_findings(CrawlFolder.open(folder)), folder / "report.html")
    say(f"Wrote {folder / 'report.html'}")


if __name__ == "__main__":
    run(main)
