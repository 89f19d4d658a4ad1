"""What a form is for, and what a browser would send with it."""

import re
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode

from webcomm.store.records import Form

_NOT_TYPED = frozenset("hidden submit button image reset checkbox radio file password range color date number".split())
_QUERY_NAME = re.compile(
    r"[qsk]|kw|qt|wd|terms?|words?|find|lookfor|.*(?:query|search|keyword|keys\b|such|recherch|busca|zoek|cerca).*"
)
_SEARCH = re.compile(
    r"search|\bfind\b|query|look ?up|catalog|such|recherch|busca|búsq|pesquis|zoek|cerca|szuka|sök|søg|søk|haku"
    r"|поиск|найти|検索|搜索|搜尋|검색|بحث"
)
_LOGIN = re.compile(r"log[ _-]?[io]n|sign[ _-]?in|connexion|passwor")
_NEWSLETTER = re.compile(r"newsletter|subscri|abonn|suscri|mailing|list-manage|sign[ _-]?up|nieuwsbrief|bolet[ií]n")
_COMMENT = re.compile(r"comment|komment|coment|reply|guestbook")
_EMAIL = re.compile(r"e-?mail|courriel|correo")


_recent: dict[int, Form] = {}  # a site shows the same forms on every page


def read_form(form: LexborNode) -> Form:
    # A parser closes a form between table rows at once, and a browser still sends its fields.
    holder = form.parent if form.parent and form.parent.tag in ("table", "tbody", "tr") else form
    key = hash((form.html, holder is form or holder.html))
    if key not in _recent:
        if len(_recent) > 10_000:
            _recent.clear()
        _recent[key] = _form(form, holder.css("input, select, textarea, button"))
    return _recent[key]


def _form(form: LexborNode, controls: list[LexborNode]) -> Form:
    typed = [node for node in controls if node.tag == "input" and _type(node) not in _NOT_TYPED]
    named = [node for node in typed if node.attrs.get("name")]
    query = max(named, key=_is_query, default=None)
    purpose = _purpose(form, controls, typed, query)
    method = "post" if form.attrs.sget("method").strip().lower() == "post" else "get"
    action = form.attrs.sget("action").strip()
    if purpose != "search" or query is None:
        return Form(action, method, purpose, "", "")
    field = query.attrs.sget("name")
    submit = next((node for node in controls if _type(node) == "submit"), None)
    others = [
        (name, _value(node))
        for node in controls
        if (name := node.attrs.sget("name")) not in ("", field) and (node is submit or _is_sent(node))
    ]
    return Form(action, method, purpose, field, urlencode(others))


def _purpose(form: LexborNode, controls: list[LexborNode], typed: list[LexborNode], query: LexborNode | None) -> str:
    types = set(map(_type, controls))
    buttons = [node for node in controls if _type(node) in ("submit", "image", "button")]
    words = " ".join([*map(_describe, [form, *typed, *buttons]), *(node.text().lower() for node in buttons)])
    if "password" in types:
        return "login"
    if areas := [node for node in controls if node.tag == "textarea"]:
        return "comment" if _COMMENT.search(" ".join([words, *map(_describe, areas)])) else "other"
    if any(_type(node) == "email" or _EMAIL.search(node.attrs.sget("name").lower()) for node in typed):
        if _LOGIN.search(words):
            return "login"
        return "newsletter" if len(typed) == 1 or _NEWSLETTER.search(words) else "other"
    if (
        query is not None
        and "file" not in types
        and (_is_query(query) or _SEARCH.search(words.replace("research", "")))
    ):
        return "search"
    return "login" if _LOGIN.search(words) else "newsletter" if _NEWSLETTER.search(words) else "other"


def _type(control: LexborNode) -> str:
    return control.attrs.sget("type").lower() or ("submit" if control.tag == "button" else "text")


def _is_query(field: LexborNode) -> bool:
    return _type(field) == "search" or bool(_QUERY_NAME.fullmatch(field.attrs.sget("name")[:100].lower()))


def _describe(node: LexborNode) -> str:
    names = ("action", "id", "class", "role", "name", "value", "placeholder", "aria-label", "title", "alt")
    return " ".join(filter(None, map(node.attributes.get, names))).lower()


def _is_sent(control: LexborNode) -> bool:
    if "disabled" in control.attrs or _type(control) in ("submit", "button", "image", "reset"):
        return False
    return _type(control) not in ("checkbox", "radio") or "checked" in control.attrs


def _value(control: LexborNode) -> str:
    if control.tag == "select" and (option := control.css_first("option[selected]") or control.css_first("option")):
        return option.attrs.sget("value", option.text().strip())
    return control.attrs.sget("value", "on" if _type(control) in ("checkbox", "radio") else "")
