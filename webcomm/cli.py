"""The `webcomm` command. It imports only the command that was asked for."""

import sys
from importlib import import_module
from importlib.metadata import version

from webcomm.errors import did_you_mean

COMMANDS = {
    "demo": "Crawl a small built-in web, without a network",
    "crawl": "Run a spider: focused (a community) or broad (a web graph)",
    "import": "Turn WARC files into a crawl folder",
    "community": "Find the community around seeds, and say why each member belongs",
    "report": "Write a crawl's report.html",
    "export": "Write a community for Gephi, a spreadsheet or a blocker",
    "diff": "Compare two crawls",
    "search": "Search the text of a community's pages",
    "bowtie": "Split a graph into core, IN, OUT, tendrils, tubes and islands",
    "degrees": "Fit power laws to the degrees",
    "components": "Measure weak and strong components",
    "distances": "Measure reach, distances and diameter",
    "ranks": "Rank nodes by PageRank, hub and authority scores, and degree",
    "deepweb": "List the searchable databases behind a crawl's forms",
    "overlap": "Estimate a population's size from two samples",
}
_MODULES = {"demo": "demo.command", "import": "analysis.import_warc"}


def main() -> None:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help"):
        print("Usage: webcomm COMMAND [--help]\n")
        print("\n".join(f"  {command:12}{summary}" for command, summary in COMMANDS.items()))
    elif name == "--version":
        print(f"webcomm {version('webcomm')}")
    elif name not in COMMANDS:
        sys.exit(f"{name} is no command.{did_you_mean(name, COMMANDS)} See webcomm --help.")
    elif name == "crawl":
        import_module("webcomm.crawl.commands.crawl").main(arguments)
    else:
        script = import_module(f"webcomm.{_MODULES.get(name, f'analysis.{name}')}")
        import_module("webcomm.script").run(script.main, f"webcomm {name}", arguments)
