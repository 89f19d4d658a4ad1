"""Finds spiders by name. Scrapy's own loader imports them all, and with `focused` the graph libraries."""

from typing import Self

from scrapy import Request, Spider
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

Names = list[str]
_SPIDERS = {"focused": "FocusedSpider", "broad": "BroadSpider", "probe": "ProbeSpider"}


class SpiderLoader:
    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        return cls()

    def load(self, spider_name: str) -> type[Spider]:
        return load_object(f"webcomm.spiders.{spider_name}.{_SPIDERS[spider_name]}")

    def list(self) -> Names:
        return [*_SPIDERS]

    def find_by_request(self, request: Request) -> Names:
        return []
