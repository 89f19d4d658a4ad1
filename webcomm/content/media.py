"""Which documents we read: HTML, PDF and text. Sitemaps count as text."""

from webcomm.params import MediaType

_TYPES: dict[str, MediaType] = {
    "": "html",
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/pdf": "pdf",
    "application/x-pdf": "pdf",
    "text/plain": "text",
    "text/markdown": "text",
    "text/xml": "text",
    "application/xml": "text",
}
# Types that say nothing about what is inside.
_VAGUE = frozenset(
    {"application/octet-stream", "binary/octet-stream", "application/download", "application/force-download"}
    | {"application/gzip", "application/x-gzip"}
)
_ENDINGS: dict[str, MediaType | None] = {"pdf": "pdf", "txt": "text", "text": "text", "md": "text", "xml": "text"}
_ENDINGS |= dict.fromkeys(
    """doc docx dot rtf odt ods odp xls xlsx xlsm ppt pptx pps ppsx ps eps dvi epub mobi csv tsv ics vcf bib
    mp3 m4a wav ogg oga opus flac aac aif aiff au mid midi ra ram wma mp4 m4v mov avi mpg mpeg mkv webm wmv flv ogv swf
    jpg jpeg png gif webp avif svg ico bmp tif tiff psd heic woff woff2 ttf otf eot css json webmanifest rss atom
    zip gz tgz bz2 xz zst 7z rar tar jar whl exe msi dmg pkg deb rpm apk iso bin""".split()
)


def bare_type(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def media_type(content_type: str, url: str = "") -> MediaType | None:
    """What a Content-Type header announces. Where it is vague, the URL may still name a PDF or a text."""
    name = bare_type(content_type)
    if name in _VAGUE and (likely := likely_media(url)) != "html":
        return likely
    return _TYPES.get(name)


def likely_media(url: str) -> MediaType | None:
    """What a URL's ending promises. None for a file that we record as a link and do not download."""
    path = url.partition("?")[0]
    stem, dot, ending = path.rpartition("/")[2].lower().rpartition(".")
    if not dot or path.count("/") < 3:
        return "html"
    if ending == "gz" and (stem.endswith(".xml") or "sitemap" in stem):
        return "text"
    return _ENDINGS.get(ending, "html")
