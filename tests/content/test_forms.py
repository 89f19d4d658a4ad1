import pytest

from tests.pages import read
from webcomm.store.records import Form


@pytest.mark.parametrize(
    ("purpose", "form"),
    [
        ("search", "<form><input name=s>"),
        ("search", "<form method=post><input name=tx_solr type=search>"),
        ("search", "<form><input name=autor><input name=titel><button>Suchen</button>"),
        ("search", "<form action=/catalog><input name=x>"),
        ("search", "<table><form action=/find><tr><td><input name=q></td></tr></form></table>"),
        ("login", "<form action=/search><input name=q><input type=password name=p>"),
        ("login", "<form><input name=email><button>Sign in</button>"),
        ("newsletter", "<form class=research-news><input name=EMAIL><input name=fname><button>Subscribe</button>"),
        ("newsletter", "<form><input type=email name=q>"),
        ("comment", "<form action=/wp-comments-post.php><input name=author><textarea name=text></textarea>"),
        ("other", "<form><input name=email><textarea name=message></textarea>"),
        ("other", "<form action=/research/donate><input name=amount>"),
        ("other", "<form action=/shout><input name=text><button>Send</button>"),
        ("other", "<form action=/cart><input type=number name=q><button>Add to cart</button>"),
    ],
)
def test_search_forms_are_told_from_others(purpose, form):
    assert [form.purpose for form in read(form).forms] == [purpose]


def test_a_search_form_keeps_what_a_browser_would_send():
    page = read(
        """<form action=../find><input type=hidden name=db value="a b"><input name=year><input name=query>
        <select name=in><option>all<option value=t selected>title</select><input type=checkbox name=exact>
        <input name=off disabled><input type=submit name=go value=Go><input type=submit name=lucky></form>""",
        "http://a.test/x/y",
    )
    assert page.forms == [Form("http://a.test/find", "get", "search", "query", "db=a+b&year=&in=t&go=Go")]
