"""`scrapy crawl` and `webcomm crawl`, with one-line errors and an exit status that tells."""

import argparse
import asyncio
import gc
import logging
import sys

from scrapy.cmdline import execute
from scrapy.commands import crawl
from scrapy.settings import Settings
from scrapy.utils.conf import arglist_to_dict
from twisted.logger import globalLogBeginner

from webcomm.crawl.settings import check_settings
from webcomm.errors import InputError, did_you_mean
from webcomm.params import BroadParams, CrawlParams, FocusedParams

_SPIDERS: dict[str, type[CrawlParams]] = {"focused": FocusedParams, "broad": BroadParams}


class Command(crawl.Command):
    requires_project = False

    def syntax(self) -> str:
        return "focused|broad -a seeds=URL,URL [-a NAME=VALUE …] [-s SETTING=VALUE …]"

    def short_desc(self) -> str:
        return "Run a spider: focused finds a community, and broad collects a web graph"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("-o", "--output", "-O", "--overwrite-output", help=argparse.SUPPRESS)
        parser.set_defaults(overwrite_output=None)
        parser.formatter_class = argparse.RawDescriptionHelpFormatter
        for spider, params in _SPIDERS.items():
            fields = "\n".join(f"{name:20}{field.description}" for name, field in params.model_fields.items())
            parser.add_argument_group(f"Arguments of {spider}", fields)

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings
        if opts.output or any(word.startswith("FEEDS=") for word in opts.set):
            sys.exit("A crawl writes Parquet tables, not feeds. Name its folder with -a out=FOLDER.")
        if malformed := [word for word in (*opts.set, *opts.spargs) if "=" not in word]:
            sys.exit(f"{malformed[0][:20]} is not of the form NAME=VALUE.")
        try:
            check_settings({"LOG_LEVEL": opts.loglevel or "INFO"} | arglist_to_dict(opts.set), self.settings)
        except InputError as error:
            sys.exit(str(error))
        super().process_options(args, opts)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            self._crawl(args, opts.spargs)
        except InputError as error:
            sys.exit(str(error))
        except OSError as error:
            cause = error.strerror or error
            sys.exit(f"Cannot write the crawl folder: {cause}. Mend that, and run the same command to go on.")

    def _crawl(self, words: list[str], arguments: dict[str, str]) -> None:
        process = self.crawler_process
        assert process
        if not words or words[0] not in process.spider_loader.list():
            hint = did_you_mean(words[0], _SPIDERS) if words else ""
            raise InputError(f"Name a spider first: focused or broad.{hint}")
        if words[1:]:
            raise InputError(f"{words[1]} is not understood. Give each argument as -a NAME=VALUE, without spaces.")
        crawler = self._create_crawler(words[0])
        running = asyncio.ensure_future(process.crawl(crawler, **arguments))
        _hush_logs(crawler.settings["LOG_LEVEL"])
        # A crawl makes millions of small objects and few cycles.
        gc.freeze()
        gc.set_threshold(50_000)
        process.start()
        if running.done() and (failure := running.exception() or getattr(crawler.spider, "failure", None)):
            raise failure


def _hush_logs(level: str) -> None:
    # Scrapy would build two records for each page, only for its handler to drop them.
    logging.getLogger("scrapy").setLevel(level)
    for too_large in ("scrapy.core.downloader.handlers.http11", "scrapy.downloadermiddlewares.httpcompression"):
        logging.getLogger(too_large).setLevel(logging.ERROR if level == "WARNING" else level)
    # Twisted prints a traceback for some bad certificates, and logs another. The page's row says it better.
    globalLogBeginner.beginLoggingTo([], discardBuffer=True, redirectStandardIO=False)
    logging.getLogger("twisted").addFilter(lambda record: "verifying certificate" not in record.getMessage())


def main(arguments: list[str]) -> None:
    """Run the command with webcomm's settings, whichever Scrapy project the working folder is in."""
    settings = Settings()
    settings.setmodule("webcomm.settings")
    execute(["webcomm", "crawl", *arguments], settings)
