import pytest

from tests.pages import read, targets

MANY = 20_000
TANGLES = {
    "unclosed": "<div>" * MANY,
    "closed": "<div>" * MANY + "</div>" * MANY,
    "lists": "<ul><li>" * MANY,
    "stray end tags": "<div></span>" * MANY,
    "formatting that is opened again": "<p>" + "".join(f"<b id={n}>" for n in range(500)) + "<p>x" * MANY,
    "attributes": f"<p {' '.join(f'a{n}' for n in range(MANY))}>",
    "attributes of a link": f"<a href=/first {' '.join(f'a{n}=1' for n in range(MANY))}>",
}


@pytest.mark.parametrize("tangle", TANGLES)
def test_a_tangled_page_is_flattened_and_keeps_its_links(tangle):
    page = read(
        f"""<title>Deep</title><a href=/first>1 < 2</a>{TANGLES[tangle]}<!-- <a href=/no> -->
        <script>"<a href=/no>"</script><A title=">" HREF='/last'><b>Last</b></a>"""
    )
    assert "tangled" in page.detail
    assert (page.title, targets(page)) == ("Deep", ["http://a.test/first", "http://a.test/last"])
    assert [edge.anchor for edge in page.edges] == ["1 < 2", "Last"]


def test_a_long_page_without_end_tags_is_not_tangled():
    assert read("<ul>" + "<li><p>One<br><img src=x>" * MANY + "</ul><table>" + "<tr><td>1" * MANY).detail == ""
