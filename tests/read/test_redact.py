import json
import re

import pytest
import tree_sitter
import tree_sitter_bash
from hypothesis import given
from hypothesis import strategies as st

from etl.read.redact import redact, redact_json
from tests.secrets import SECRETS, cases, secrets

each_secret = pytest.mark.parametrize("secret", SECRETS, ids=lambda secret: secret.name)

HARMLESS = cases("harmless")
PLACEMENTS = cases("placements")


@each_secret
def test_secret_is_removed_once_and_for_all(secret):
    redacted = redact(secret.text)
    assert "[redacted:" in redacted
    assert [part for part in secret.parts if part in redacted] == []
    assert redact(redacted) == redacted
    assert json.loads(redact_json({"command": secret.text})) == {"command": redacted}


def test_removal_does_not_depend_on_the_characters_drawn():
    drawn = [secret for seed in range(1, 60) for secret in secrets(seed)]
    assert [secret.text for secret in drawn if any(part in redact(secret.text) for part in secret.parts)] == []


@pytest.mark.parametrize("text", PLACEMENTS)
@pytest.mark.parametrize("value", ["Vq7m" + "Tz29xLpR4wKd", "9f86d081" + "884c7d659a2f", "Summer" + "2026!x"])
def test_a_secret_goes_wherever_it_stands(text, value):
    text = text.replace("@@", value)
    redacted = redact(text)
    assert value[:8] not in redacted
    assert value[-6:] not in redacted
    assert redacted.count("\n") == text.count("\n")
    assert redact(redacted) == redacted
    assert json.loads(redact_json({"command": text})) == {"command": redacted}


@pytest.mark.parametrize("text", HARMLESS)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("DB_PASSWORD=@@; make", "DB_PASSWORD=#; make"),
        ("DB_PASSWORD=@@&x9 make", "DB_PASSWORD=# make"),
        ("(cd db && PGPASSWORD=@@ psql)", "(cd db && PGPASSWORD=# psql)"),
        ('ssh nas "mysql -p@@"', 'ssh nas "mysql -p#"'),
        ("https://app:@@x@y@example.com/a", "https://app:#@example.com/a"),
        ('password = "@@ and \\"more\\"" # é', 'password = "#" # é'),
        ('auth: "user=a password=@@"', 'auth: "user=a password=#"'),
        ("db:\n  password: @@\r\n", "db:\n  password: #\r\n"),
        ("\ud83d the password is @@.", "\ud83d the password is #."),
    ],
)
@pytest.mark.parametrize("password", ["sunflower", "tr0ub4dor", "CorrectHorse", "fake_s3cr3t"])
def test_only_the_secret_goes(text, expected, password):
    assert redact(text.replace("@@", password)) == expected.replace("#", "[redacted:password]", 1)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("| password | @@ |", "4829" + "1047"),
        ("process.env.JWT_SECRET || '@@'", "quiet otter"),
        ("DB_PASSWORD: @@", "Sunflower"),
        ('"smtpPassword": "@@"', "Sunflower"),
        ('connect(password="@@")', "Sunflower"),
        ('{"senha": "@@"}', "girassol"),
        ('{"name": "DB_PASSWORD", "value": "@@"}', "sunflower"),
    ],
)
def test_plain_words_and_numbers_go_where_the_place_leaves_no_doubt(text, value):
    assert re.sub(r"\[redacted:\w+\]", "@@", redact(text.replace("@@", value))) == text


def test_redacted_shell_still_parses():
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))
    commands = [secret.text for secret in SECRETS if not parser.parse(secret.text.encode()).root_node.has_error]
    assert len(commands) > 40
    assert [text for text in map(redact, commands) if parser.parse(text.encode()).root_node.has_error] == []


def test_a_certificate_beside_a_key_stays():
    key = next(secret for secret in SECRETS if secret.name == "pem").text
    certificate = key.replace("RSA PRIVATE KEY", "CERTIFICATE")
    assert redact(f"{certificate}\n{key}\n{certificate}").count(certificate) == 2


def test_values_of_secret_named_keys_go():
    word = "sun" + "flower7"
    value = {
        "db": {"password": word, "passcode": 48151623, "port": 5432, "max_tokens": 4096},
        "headers": {"Authorization": f"Bearer {word}", "Cookie": f"sid={word}"},
        "env": [{"name": "API_TOKEN", "value": word}, {"name": "MODE", "value": "fast"}],
        "args": ["--password", word, "--mode", "fast"],
        "token": "$TOKEN",
    }
    assert json.loads(redact_json(value)) == {
        "db": {"password": "[redacted:password]", "passcode": "[redacted:password]", "port": 5432, "max_tokens": 4096},
        "headers": {"Authorization": "Bearer [redacted:auth]", "Cookie": "sid=[redacted:cookie]"},
        "env": [{"name": "API_TOKEN", "value": "[redacted:secret]"}, {"name": "MODE", "value": "fast"}],
        "args": ["--password", "[redacted:password]", "--mode", "fast"],
        "token": "$TOKEN",
    }


@pytest.mark.parametrize(
    "given",
    [
        {"element": "Password field", "ref": "e1", "text": "@@"},
        {"element": "the password input of the login form", "ref": "e1", "text": "@@"},
        {"target": "Password field", "text": "@@"},
        {"element": "密码输入框", "text": "@@"},
        {"selector": "input[type='password']", "value": "@@"},
        {"fields": [{"name": "Email", "value": "ann2@example.com"}, {"name": "Password", "value": "@@"}]},
        {"Parameter": {"Name": "/prod/db/main", "Type": "SecureString", "Value": "@@"}},
        {"ParameterKey": "DbPassword", "ParameterValue": "@@"},
        {"auth": ["admin", "@@"]},
        {"rows": [["host", "db2.example.com"], ["api_key", "@@"]]},
        {"пароль": "@@", "next-auth": "5.0.0-beta.25", "password": "Mot de passe"},
    ],
)
def test_a_secret_goes_when_another_field_names_it(given):
    text = json.dumps(given, ensure_ascii=False, separators=(",", ":"))
    filled = text.replace("@@", "sun" + "flower77")
    for redacted in (redact_json(json.loads(filled)), redact(filled)):
        assert re.sub(r"\[redacted:\w+\]", "@@", redacted) == text


def test_json_that_orjson_refuses_is_still_written():
    deep = []
    for _ in range(2000):
        deep = [deep]
    written = json.loads(redact_json({"big": 2**70, "cut": "a\ud83d", "deep": deep}))
    assert (written["big"], written["cut"]) == (2**70, "a?")
    assert "nested too deeply" in str(written["deep"])


PIECES = [*" \t\n\\\"'`=:;,&@/-()[]$é→", "password", "TOKEN", "--secret ", " is ", "://", "a1b2c3d4e5", "Cookie: a="]
mixtures = st.lists(
    st.sampled_from(PIECES)
    | st.sampled_from([secret.text for secret in SECRETS])
    | st.sampled_from([text.replace("@@", "a1b2c3d4e5") for text in PLACEMENTS]),
    max_size=12,
)


@given(mixtures.map("".join))
def test_any_mixture_settles_and_json_agrees(text):
    redacted = redact(text)
    assert redact(redacted) == redacted
    assert json.loads(redact_json([text])) == [redacted]
