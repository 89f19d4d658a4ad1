"""Pages and crawl folders made from HTML, without a crawl."""

from webcomm.content.document import read_document
from webcomm.content.edges import normalise
from webcomm.store.folder import CrawlFolder
from webcomm.store.records import Page
from webcomm.urls.address import resolve


def read(body, url="http://a.test/", content_type="text/html", status=200, keep_text=True, **headers):
    address = resolve(url)
    page = Page(address.key, address.url, address.site, status=status)
    headers = {name.replace("_", "-"): [value] for name, value in (headers | {"content_type": content_type}).items()}
    read_document(page, body if isinstance(body, bytes) else body.encode(), headers, keep_text=keep_text)
    normalise(page)
    return page


def targets(page):
    return [edge.target for edge in page.edges]


def stored(path, web, **options):
    """A crawl folder of a web that is given as {"a.test/x": html}."""
    folder = CrawlFolder.create(path, spider="broad", seeds=[], arguments={})
    folder.commit([read(html, f"http://{url}", **options) for url, html in web.items()])
    return folder
