"""The page key: one spelling for all the URLs that surely name the same resource."""

import re
import string

_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_ESCAPE = re.compile(r"%([\da-fA-F]{2})?")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*|/\(S\([a-z\d]{24}\)\)(?=/)", re.IGNORECASE)
_NOISE = re.compile(
    r"(?:utm_\w+|fbclid|gclid|dclid|gbraid|wbraid|msclkid|yclid|igshid|mc_[ce]id|_hsenc|_hsmi|_ga|_gl"
    r"|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)(?:=|$)"
    # These names also number stories and conference sessions, so only a long token counts.
    r"|(?:sid|sessid|session_?id)=[\da-z]{26,}$",
    re.IGNORECASE,
)


def page_key(url: str) -> str:
    """The key of a fetch URL, which is already in a browser's normal form and has no fragment."""
    scheme, _, authority, rest = url.split("/", 3)
    host, colon, port = authority.partition(":")
    if "%" in rest:
        rest = _ESCAPE.sub(_plainest, rest)
    path, _, query = f"/{rest}".partition("?")
    if ";" in path or "(" in path:
        path = _without_session(path)
    if query:
        query = "&".join(pair for pair in query.split("&") if pair and not _NOISE.match(pair))
    if not query and path.endswith("/index.html"):
        path = path.removesuffix("index.html")
    return f"{scheme}//{host.rstrip('.') or host}{colon}{port}{path}{query and '?'}{query}"


def _plainest(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16)) if escape[1] else "%"
    return character if character in _UNRESERVED else f"%{ord(character):02X}"


def _without_session(path: str) -> str:
    bare = _PATH_SESSION.sub("", path)
    return path if {".", ".."} & set(bare.split("/")) else bare
