"""The site: one actor on the web, and the node of the community graph."""

import re
import sys
from functools import lru_cache

from tldextract import TLDExtract

_split = TLDExtract(
    suffix_list_urls=(),
    cache_dir=None,
    include_psl_private_domains=True,
    # Hosts that give each owner a subdomain, and that the Public Suffix List leaves out.
    extra_suffixes=(
        "blog.fc2.com blogs.com blogsome.com canalblog.com dreamwidth.org edublogs.org free.fr ghost.io hautetfort.com "
        "hypotheses.org jimdo.com jimdofree.com livejournal.com medium.com neocities.org over-blog.com "
        "squarespace.com substack.com tumblr.com typepad.com weebly.com wordpress.com"
    ).split(),
)

_NOT_AN_ACCOUNT = (
    r"(?!(?:about|dialog|explore|features|hashtag|help|home|i|intent|login|p|plugins|privacy|reel|search|share|sharer"
    r"|topics|watch|\w+\.php)(?:/|$))"
)
# Hosts that give each owner a path, and the part of the path that names the owner.
_OWNER_PATHS = {
    host: re.compile(pattern)
    for hosts, pattern in {
        "medium.com tiktok.com threads.net mastodon.social substack.com": r"@[\w.-]+",
        "github.com gitlab.com codeberg.org twitter.com x.com instagram.com": rf"{_NOT_AN_ACCOUNT}[\w.-]+",
        "facebook.com": rf"{_NOT_AN_ACCOUNT}(?:groups/|pages/|people/)?[\w.%-]+",
        "youtube.com": r"(?:@|c/|channel/|user/)[\w.%-]+",
        "linkedin.com": r"(?:in|company|school)/[\w.%-]+",
        "reddit.com": r"r/\w+",
        "bsky.app": r"profile/[\w.:-]+",
        "sites.google.com": r"(?:site|view)/[\w.-]+",
    }.items()
    for host in hosts.split()
}
_HOME_FOLDER = re.compile(r"~[\w.-]+")
_ADDRESS = re.compile(r"(?:[\d.]+|\[.*\]|localhost)(?::\d+)?")


def host_of(key: str) -> str:
    """A key's host name. A numeric address keeps its port."""
    return _host(key.split("/", 3)[2])


def site_of(key: str) -> str:
    """The registered domain or, on a shared host, the subdomain or path that names the owner."""
    _, _, authority, path = key.split("/", 3)
    host = _host(authority)
    domain = domain_of(host)
    if path.startswith("~") and (folder := _HOME_FOLDER.match(path)):
        return f"{host.removeprefix('www.')}/{folder[0]}"
    platform = host if host in _OWNER_PATHS else domain
    if platform in _OWNER_PATHS and (owner := _OWNER_PATHS[platform].match(path.partition("?")[0].lower())):
        return f"{platform}/{owner[0]}"
    return domain


@lru_cache(maxsize=1 << 16)
def domain_of(host: str) -> str:
    """The name that one owner registered: the last two labels under an unknown ending."""
    if _ADDRESS.fullmatch(host):
        return host
    parts = _split(host.removeprefix("www."))
    labels = parts.suffix.count(".") + 1 + bool(parts.domain) if parts.suffix else 2
    return sys.intern(".".join(host.split(".")[-labels:]))


def is_platform(site: str) -> bool:
    """Whether many owners publish under this name, so that it is nobody's own site."""
    return site in _OWNER_PATHS or _split(site).suffix == site


def is_within(key: str, name: str) -> bool:
    """Whether a page lies under a site, a host, a folder (`a.org/lab`) or an ending (`.de`)."""
    _, _, authority, path = key.split("/", 3)
    parent, _, folder = name.lstrip(".").partition("/")
    on_host = f".{_host(authority)}".endswith(f".{parent}") or authority == parent
    return on_host and (not folder or f"{path.partition('?')[0]}/".lower().startswith(f"{folder.lower()}/"))


@lru_cache(maxsize=1 << 16)
def _host(authority: str) -> str:
    return authority if _ADDRESS.fullmatch(authority) else authority.partition(":")[0]
