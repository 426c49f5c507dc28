import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.knowledge.keys import free_key, new_key


@pytest.mark.parametrize(
    ("content", "key"),
    [
        ("The OAuth redirect URI must match exactly.", "fact-oauth-redirect-uri-must-match-exactly"),
        ("Don't edit src/gen/api/client.ts", "fact-dont-edit-client-ts"),
        ("Кэш сбрасывается ночью", "fact-kesh-sbrasyvaetsya-nochyu"),
        ("Größe → 🎉 café", "fact-grosse-cafe"),
    ],
)
def test_a_key_describes_its_entry(content, key):
    assert new_key("fact", content) == key


@given(st.text())
def test_any_text_gives_a_well_formed_key(content):
    assert re.fullmatch(r"learned(-[a-z0-9]+)+", key := new_key("learned", content))
    assert len(key) <= 64


def test_a_clash_is_settled_by_content():
    taken = {"fact-a"}
    for content in ("one", "two", "two"):
        taken.add(free_key("fact-a", content, taken))
    assert len(taken) == 4
    assert free_key("fact-a", "two", {"fact-a"}) in taken
