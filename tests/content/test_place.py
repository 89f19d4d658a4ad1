import pytest

from tests.pages import read

A = '<a href="http://b.test/">Studio</a>'
LOGO = '<a href="http://b.test/"><img src="/b.png" alt="B"></a>'
OTHERS = "<li><a href=//c.test>C</a><li><a href=//d.test>D</a>"
CASES = {
    "footer": [
        f"<footer>Site by {A}</footer>",
        f"<footer><a href=/imprint>Imprint</a> | {A}</footer>",
        f"<div id=footer><div><p>© 2024 {A}</div></div>",
        f"<div role=contentinfo>Réalisation : {LOGO}</div>",
        f"<div class='x site-footer'><p>Made with ♥ by {LOGO}</div>",
        f"<footer><h3>Partners</h3><ul>{OTHERS}</ul><p>Design by {A}</footer>",
        f"<footer><ul>{OTHERS}<li>Powered by {A}</ul></footer>",
        f"<footer class=has-partners><p>Website by {A}</footer>",
        f"<p>© Owl Club | Web design by {A}",
        f"<center>Powered by {A}</center>",
        "<footer><a href='https://www.facebook.com/owls'><img src=f.png></a></footer>",
        "<footer><a href='http://b.test/'><img src=x.png alt='Powered by B'></a></footer>",
    ],
    "share": [
        "<a href='https://www.facebook.com/sharer/sharer.php?u=x'>f</a>",
        "<a href='https://x.com/intent/tweet?text=x'>x</a>",
        "<a href='https://b.test/share?title=x&url=http%3A%2F%2Fa.test'>b</a>",
        f"<article><ul class=share-buttons><li>{A}</ul></article>",
    ],
    "": [
        f"<p>The hide was designed by {A}",
        f"<p>Our boat is powered by {A}",
        f"<aside><ul><li>{A}</ul></aside>",
        f"<footer>{LOGO}</footer>",
        f"<footer><ul class='xoxo blogroll'><li>{A}</ul></footer>",
        f"<footer><h4>Unsere Partner</h4><div><a href=//c.test>C</a>, {A}</div></footer>",
        f"<footer><h4>Links</h4>{A}</footer>",
        f"<footer><h4>Muut</h4><ul>{OTHERS}<li>{A}</ul></footer>",
        f"<article><footer>Source: {A}</footer></article>",
        f"<blockquote>Hoot.<footer>{A}</footer></blockquote>",
        f"<body class='footer-dark'><div class='has-footer shared-content shareholders'>{A}",
        f"<div class=footer-wrap><main>{A}</main></div>",
        f"<p>{A}<footer>Site by {A}</footer>",
        "<a href='https://x.com/shareaction'>Them</a>",
    ],
}


@pytest.mark.parametrize(("place", "html"), [(place, html) for place in CASES for html in CASES[place]])
def test_credits_and_share_buttons_are_told_from_recommendations(place, html):
    assert [edge.place for edge in read(html).edges if edge.kind == "a"][-1] == place
