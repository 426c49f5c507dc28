import itertools
import subprocess
import sys

import pytest

from etl.parse.prose import phrases
from etl.parse.prose.phrases import known_systems, stated_phrases
from etl.tables import table


def spellings(phrase):
    """Each word of the phrase in some spelling, with and without its optional tokens."""
    tokens = phrase.removeprefix("^").split()
    for turn, keep_optional in itertools.product(range(12), (True, False)):
        choices = [t.removesuffix("?").split("|") for t in tokens if keep_optional or not t.endswith("?")]
        words = [words[turn % len(words)].replace("_", "little") for words in choices]
        yield " ".join(words).replace(" '", "'").replace(" :", ":").replace(" ,", ",") + " something."


@pytest.mark.parametrize("label", table("phrases")["labels"])
def test_every_phrase_is_found(label):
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


@pytest.mark.parametrize("frame", ["{}", "Well, {}.", "So ({}), then", "**{}:** yes", "x-{}-y", "{}n't", "a/{}.py"])
def test_the_expressions_settle_a_sentence_as_spacy_would(frame):
    labels = table("phrases")["labels"]
    for phrase in itertools.chain(*labels.values()):
        for words in set(spellings(phrase)):
            sentence = frame.format(words.removesuffix(" something."))
            doc = phrases._tokenizer()(sentence)
            expected = [label for label in sorted(labels) if any(phrases._matcher(p)(doc) for p in labels[label])]
            assert stated_phrases().find(sentence) == expected, sentence


def test_spacy_decides_what_the_expressions_cannot():
    assert stated_phrases().find("The cause isn't the cache.") == []
    assert stated_phrases().find("It turns out—nobody knew.") == ["finding"]
    assert known_systems(()).find("Build aarch64-linux from github.com/shop, see https://x.test/redis.") == ["linux"]


def test_spacy_is_not_imported_for_plain_sentences():
    code = (
        "import sys; from etl.parse.prose import warm_up, known_systems, stated_phrases; warm_up();"
        "assert stated_phrases().find('All done.') == known_systems(()).find('See https://github.com/a.') == [];"
        "assert stated_phrases().find('The root cause is a stale lock.') == ['diagnosis'];"
        "assert known_systems(()).find('Restart `nginx`, then Redis.') == ['nginx', 'redis'];"
        "assert 'spacy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
