import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pages import stored
from webcomm.content.terms import similarity, terms, words
from webcomm.content.topic import distinctive_terms


def test_words_lose_case_and_accents_in_any_script():
    assert words("Straße, CAFÉ; Łódź_2 Ёлка हिन्दी 東京 Owl™") == [
        "strasse",
        "cafe",
        "lodz",
        "2",
        "елка",
        "हिन्दी",
        "東",
        "京",
        "owl",
    ]
    assert terms("Café 東京都 a山") == ["café", "東京", "京都", "a", "山"]


def test_similarity_is_the_cosine_of_term_counts():
    assert similarity("barn owl", "Owl, ÖWL and hawk") == pytest.approx(2 / (2 * 6) ** 0.5)
    assert similarity("owl", "") == 0


@given(st.text())
def test_words_are_their_own_words(text):
    assert words(" ".join(words(text))) == words(text)


def test_distinctive_terms_are_those_that_many_members_and_few_others_use(tmp_path):
    web = {f"owl{n}.test/": f"The Käuzchen and the owls, owls. Meeting 2024. Only{n}" for n in range(5)}
    web |= {f"owl0.test/{n}": "Raffle " * 50 for n in range(30)}
    web |= {f"car{n}.test/": "Engines. Meeting 2024" for n in range(5)}
    groups = {f"http://{url}": url.partition("/")[0] for url in web}
    members = [f"owl{n}.test" for n in range(5)]
    assert distinctive_terms(stored(tmp_path / "a", web), groups, members) == ["owls", "käuzchen"]
    assert distinctive_terms(stored(tmp_path / "b", web, keep_text=False), groups, members) == []
