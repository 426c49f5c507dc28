import itertools
import subprocess
import sys

import pytest

from etl.parse.prose.phrases import known_systems, stated_phrases
from etl.parse.tables import table


def spellings(phrase):
    """Each word of the phrase in some spelling, with and without its optional tokens."""
    tokens = phrase.removeprefix("^").split()
    for turn, keep_optional in itertools.product(range(12), (True, False)):
        choices = [t.removesuffix("?").split("|") for t in tokens if keep_optional or not t.endswith("?")]
        words = [words[turn % len(words)].replace("_", "little") for words in choices]
        yield " ".join(words).replace(" '", "'").replace(" :", ":").replace(" ,", ",") + " something."


@pytest.mark.parametrize("label", table("phrases")["labels"])
def test_the_filter_lets_every_phrase_through_to_spacy(label):
    for phrase in table("phrases")["labels"][label]:
        for sentence in spellings(phrase):
            if not sentence.startswith(("here's", "there's")) or "'s" in phrase:
                assert label in stated_phrases().find(sentence.capitalize()), sentence


def test_every_system_is_found_under_each_name():
    for name, others in table("phrases")["systems"].items():
        for spelling in (name, *others):
            assert name in known_systems(()).find(f"Restart {spelling.upper()}, please.")


def test_added_systems_may_have_several_words_and_punctuation():
    systems = known_systems(("Build  Farm", "nas-01", "C++ (old)", " "))
    assert systems.find("Is the build farm slower than NAS-01?") == ["build farm", "nas-01"]
    assert systems.find("Build the farmer's page.") == []


def test_spacy_is_not_imported_for_text_without_a_phrase():
    code = (
        "import sys; from etl.parse.prose.phrases import *;"
        "assert stated_phrases().find('All done.') == known_systems(()).find('Rename it.') == [];"
        "assert not any(name.startswith('spacy') for name in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_only_the_tokenizer_and_matcher_are_loaded_and_the_caller_can_still_use_all_of_spacy():
    code = (
        "import sys; from etl.parse.prose import warm_up, stated_phrases; warm_up();"
        "said = \"I've found a leak.\"; assert 'finding' in stated_phrases().find(said);"
        "assert 'spacy.matcher' in sys.modules and not {'spacy.cli', 'spacy.language'} & set(sys.modules);"
        "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('sentencizer');"
        "assert isinstance(nlp(said), spacy.tokens.Doc) and len(list(nlp('One. Two.').sents)) == 2;"
        "assert 'finding' in stated_phrases().find(said)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
