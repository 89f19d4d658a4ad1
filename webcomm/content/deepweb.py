"""The searchable databases behind a crawl's forms."""

import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import quote_plus

from webcomm.content.topic import terms_of_sites
from webcomm.store.folder import CrawlFolder
from webcomm.urls.address import is_web, resolve

# A form that asks one of these has no database of the site's behind it.
_WEB_SEARCH = re.compile(r"(?:google|bing|duckduckgo|yahoo|yandex|baidu|startpage|ecosia|qwant)\.(?:com?\.)?[a-z]+")


@dataclass(frozen=True)
class SearchForm:
    action: str
    method: str
    query_field: str
    other_fields: str
    page: str  # one that shows it
    pages: int

    def url(self, query: str) -> str:
        """What a browser asks for when this GET form is sent."""
        fields = f"{quote_plus(self.query_field)}={quote_plus(query)}&{self.other_fields}"
        return f"{self.action.partition('?')[0]}?{fields.rstrip('&')}"


@dataclass(frozen=True)
class Searchable:
    site: str
    forms: list[SearchForm]  # the most widely shown first
    terms: list[str]


def searchable_sites(folder: CrawlFolder) -> list[Searchable]:
    """The sites that have a search form of their own, by name."""
    shown: Counter[tuple[str, ...]] = Counter()
    examples: dict[tuple[str, ...], dict[str, str]] = {}
    for part in folder.scan("forms"):
        for row in part.to_pylist():
            action = resolve(row["action"]) if row["purpose"] == "search" else None
            if action is None or not is_web(action.url) or _WEB_SEARCH.fullmatch(action.site):
                continue
            # One form may stand on every page, each time sent to that page, or with a fresh token.
            target = "" if action.key == row["url"] else action.key.partition("?")[0]
            form: tuple[str, ...] = (row["site"], target, row["method"], row["query_field"])
            shown[form] += 1
            examples[form] = min(examples.get(form, row), row, key=lambda row: (len(row["url"]), row["url"]))
    forms: dict[str, list[SearchForm]] = {}
    for form in sorted(shown, key=lambda form: (form[0], -shown[form], form)):
        row = examples[form]
        found = SearchForm(
            row["action"], row["method"], row["query_field"], row["other_fields"], row["url"], shown[form]
        )
        forms.setdefault(row["site"], []).append(found)
    terms = terms_of_sites(folder, forms)
    return [Searchable(site, forms[site], terms[site]) for site in forms]
