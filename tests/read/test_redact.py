import json

import pytest
import tree_sitter
import tree_sitter_bash
from hypothesis import given
from hypothesis import strategies as st

from etl.read.redact import redact, redact_json
from tests.secrets import SECRETS, secrets

each_secret = pytest.mark.parametrize("secret", SECRETS, ids=lambda secret: secret.name)

HARMLESS = """
token = get_token()
max_tokens=100
"input_tokens": 123456789
password: str
password: SecretStr
password: string;
password: Optional[str] = None
secret: Uint8Array,
self.password = password
connect(password=db_password, token=token2)
const token = await auth.refresh();
apiKey: process.env.API_KEY,
api_key = os.environ["API_KEY"]
api_key=settings.s3_api_key
if password == expected_value:
export GITHUB_TOKEN=$(gh auth token)
export API_KEY="$OTHER_KEY"
DB_PASSWORD=${DB_PASSWORD}
token: ${{ secrets.GITHUB_TOKEN }}
API_KEY=your-api-key-here
API_KEY=<key>
OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
PASSWORD_FILE=/run/secrets/db
PRIVATE_KEY=~/.ssh/id_ed25519
PWD=/srv/app
TOKEN_URL=https://example.com/oauth2/token
CACHE_KEY=0cc175b9c0f1b6a831c399e269772661
token = "identifier"
password: "Password is required"
input("Password: ") + name + "!"
credentials: 'include'
--- PASS: TestParseSha256ArgsFromAnyUrl (0.01s)
refreshToken = request.cookies?.['refresh']
commit 86f7e437faa5a7fce15d1ddcb9eaeaea377667b8
session 123e4567-e89b-42d3-a456-426614174000
task-runner-configuration-for-the-2nd-stage
postgres://app:${PASSWORD}@db/app
postgres://user:password@localhost/app
http://localhost:5173/@vite/client
git clone ssh://git@example.com:2222/app.git
curl -H "Authorization: Bearer $TOKEN" localhost
Authorization: Bearer <token>
Bearer authentication is not supported
mysql -u root -p shop
mysql -P3306 -h db && mkdir -p out
docker run -u 1000:1000 -p 8080:80 app
docker login --password-stdin -u ci
use the --password flag to set it
The password is wrong, and the token is expired.
The password is stored in the keychain.
if line == "-----BEGIN PRIVATE" + " KEY-----": return parsePrivateKeyFromTheGivenText(line)
""".strip().splitlines()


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


def test_json_that_orjson_refuses_is_still_written():
    deep = []
    for _ in range(2000):
        deep = [deep]
    written = json.loads(redact_json({"big": 2**70, "cut": "a\ud83d", "deep": deep}))
    assert (written["big"], written["cut"]) == (2**70, "a?")
    assert "nested too deeply" in str(written["deep"])


PIECES = [*" \t\n\\\"'`=:;,&@/-()[]$é→", "password", "TOKEN", "--secret ", " is ", "://", "a1b2c3d4e5", "Cookie: a="]
mixtures = st.lists(st.sampled_from(PIECES) | st.sampled_from([secret.text for secret in SECRETS]), max_size=12)


@given(mixtures.map("".join))
def test_any_mixture_settles_and_json_agrees(text):
    redacted = redact(text)
    assert redact(redacted) == redacted
    assert json.loads(redact_json([text])) == [redacted]
