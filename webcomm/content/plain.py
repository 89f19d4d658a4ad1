"""Plain text and XML sitemaps."""

import re
import zlib
from html import unescape

from w3lib.encoding import html_to_unicode

from webcomm.content.reading import Reading
from webcomm.store.records import Link, Page

MAX_SITEMAP_BYTES = 50 * 2**20  # the protocol's own limit

_URL = re.compile(
    r"""(?:(?:https?|ftp)://|(?<![\w@./-])www\.(?=[\w-]+\.\w))[^\s<>"`|\\^\x00-\x1f“”«»\u3001-\u303f，（）]+""",
    re.IGNORECASE,
)
_SITEMAP = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex)\b")
_LOCATION = re.compile(
    r"<(?!image:|video:)(?:\w+:)?loc>\s*+(?:<!\[CDATA\[([^<>]*)\]\]>|([^<]+))(?:\s*+</loc>\s*+<lastmod>([^<]*))?"
)


def read_plain(page: Page, body: bytes, content_type: str) -> Reading:
    if body.startswith(b"\x1f\x8b"):
        body = zlib.decompressobj(wbits=31).decompress(body, MAX_SITEMAP_BYTES)
        if len(body) == MAX_SITEMAP_BYTES:
            page.detail = f"only the first {MAX_SITEMAP_BYTES:,} bytes were unpacked"
    text = html_to_unicode(content_type, body, url=page.fetch_url)[1]
    if _SITEMAP.search(text, 0, 4096):
        newest_first = sorted(_LOCATION.findall(text), key=lambda entry: entry[2], reverse=True)
        page.links = [Link((raw or unescape(url)).strip(), kind="sitemap") for raw, url, _ in newest_first]
        return Reading()
    if "xml" in page.content_type or text.startswith("<?xml"):
        return Reading()  # the URLs in other XML are mostly namespaces
    page.links = written_links(text, "text")
    return Reading(text)


def written_links(text: str, kind: str) -> list[Link]:
    """The URLs that are spelled out in a text."""
    urls = dict.fromkeys(map(_without_punctuation, _URL.findall(text)))
    return [Link(f"http://{url}" if url[:4].lower() == "www." else url, kind=kind) for url in urls]


def _without_punctuation(url: str) -> str:
    """Drop what belongs to the sentence. A bracket belongs to the URL if it was opened there."""
    url = url.partition("](")[0]
    bare = url.rstrip(".,;:!?'’*)]}")
    return bare + ")" * min(bare.count("(") - bare.count(")"), url.count(")", len(bare)))
