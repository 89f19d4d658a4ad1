"""What the pipelines share."""

from typing import Any, Self

from scrapy.crawler import Crawler


class Pipeline:
    def __init__(self, spider: Any) -> None:
        self.spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.spider)
