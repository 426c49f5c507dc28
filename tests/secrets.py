"""Invented secrets in many formats, assembled at run time so that no scanner takes this file for a leak."""

import random
import string
from pathlib import Path
from typing import NamedTuple

ALPHANUMERIC = string.ascii_letters + string.digits
BASE64 = ALPHANUMERIC + "+/"
HEX = "0123456789abcdef"
CAPITALS = string.ascii_uppercase + "234567"


class Secret(NamedTuple):
    name: str
    text: str  # The secret in its usual surroundings.
    parts: tuple[str, ...]  # What must not survive.


def cases(name):
    lines = (Path(__file__).parent / "read" / "secrets" / f"{name}.txt").read_text("utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines if line and not line.startswith("#")]


def secrets(seed=0):
    """Every format once; another seed gives other values."""
    chance = random.Random(seed)

    def draw(length, alphabet=ALPHANUMERIC):
        return "".join(chance.choices(alphabet, k=length))

    keys = {
        "anthropic": ("sk-" + "ant-api03-", draw(40) + "_-" + draw(50)),
        "openai": ("sk-", draw(48)),
        "openai-project": ("sk-" + "proj-", draw(30) + "_" + draw(40)),
        "aws": ("AK" + "IA", draw(16, CAPITALS)),
        "google": ("AI" + "za", draw(35)),
        "google-oauth": ("ya" + "29.", draw(80)),
        "github": ("gh" + "p_", draw(36)),
        "github-fine": ("github" + "_pat_", draw(22) + "_" + draw(59)),
        "gitlab": ("gl" + "pat-", draw(20)),
        "slack": ("xo" + "xb-", draw(12, string.digits) + "-" + draw(24)),
        "slack-webhook": ("https://hooks." + "slack.com/services/", f"T{draw(8, CAPITALS)}/B0{draw(7)}/{draw(24)}"),
        "stripe": ("sk_" + "live_", draw(24)),
        "npm": ("np" + "m_", draw(36)),
        "pypi": ("py" + "pi-AgEI", draw(70)),
        "docker": ("dckr" + "_pat_", draw(27)),
        "hugging-face": ("h" + "f_", draw(34, string.ascii_letters)),
        "sendgrid": ("S" + "G.", draw(22) + "." + draw(43)),
        "digital-ocean": ("do" + "p_v1_", draw(64, HEX)),
        "vault": ("hv" + "s.", draw(40)),
        "tailscale": ("ts" + "key-auth-", draw(12) + "-" + draw(30)),
        "telegram": (draw(10, string.digits) + ":A" + "A", draw(33)),
        "age": ("AGE-SECRET" + "-KEY-1", draw(58, CAPITALS)),
        "airtable": ("pa" + "t", draw(14) + "." + draw(64, HEX)),
        "alibaba": ("LT" + "AI5t", draw(18)),
        "azure-client": (draw(3) + "8" + "Q~", draw(34)),
        "bedrock": ("AB" + "SKQmVk", draw(110, BASE64) + "="),
        "cloudflare": ("cf" + "ut_", draw(48)),
        "discord": ("M" + "T", f"{draw(24)}.G{draw(5)}.{draw(38)}"),
        "fly": ("Fly" + "V1 fm2_", draw(120, BASE64)),
        "gitlab-agent": ("gl" + "agent-", draw(50)),
        "langsmith": ("ls" + "v2_pt_", draw(32, HEX) + "_" + draw(10, HEX)),
        "mailchimp": ("", draw(32, HEX) + "-u" + "s14"),
        "neon": ("np" + "g_", draw(12)),
        "aiven": ("AV" + "NS_", draw(19)),
        "notion": ("sec" + "ret_", draw(43)),
        "openshift": ("sha" + "256~", draw(43)),
        "terraform": (draw(14) + ".atlas" + "v1.", draw(67)),
        "vercel": ("vc" + "p_", draw(56)),
        "jwt": ("ey" + "J", f"{draw(30)}.eyJ{draw(50)}.{draw(43)}"),
    }
    for name, (prefix, body) in keys.items():
        yield Secret(name, f"use {prefix}{body} for now", (body[:12], body[-12:]))

    with_passwords = {
        "url": "psql postgres://app:@@@db.example.com:5432/app",
        "url-no-user": "redis-cli -u redis://:@@@cache.example.com",
        "export": "export DB_PASSWORD=@@",
        "env-prefix": "PGPASSWORD='@@' psql -h db",
        "yaml": "database:\n  password: @@\n  port: 5432",
        "ini": "[client]\npassword = @@\n",
        "json": '{"user": "app", "password": "@@"}',
        "json-in-shell": 'curl -d "{\\"password\\":\\"@@\\"}" localhost',
        "python": 'connect(user="app", passwd="@@")',
        "typed": 'const adminPassword: string = "@@";',
        "default": 'os.getenv("SMTP_PASSWORD", "@@")',
        "xml": "<password>@@</password>",
        "kubernetes": "- name: DB_PASSWORD\n  value: @@\n",
        "connection-string": 'run "Server=db;User Id=sa;Password=@@;Encrypt=true"',
        "flag": "deploy --password @@ --verbose",
        "flag-equals": "deploy --db-password=@@",
        "mysql": "mysql -u root -p@@ shop",
        "curl-user": "curl -s -u admin:@@ localhost",
        "curl-user-quoted": "curl localhost --user 'admin:@@'",
        "sshpass": "sshpass -p '@@' ssh root@nas",
        "docker-login": "docker login -u ci -p @@ registry.example.com",
        "redis": "redis-cli -h cache -a @@ ping",
        "sudo": "echo '@@' | sudo -S reboot",
        "sql": "psql -c \"alter user app with password '@@'\"",
        "netrc": "machine example.com login app password @@",
        "prose": "The password is @@, try again.",
        "prose-for": "the password for the staging box is `@@`",
    }
    for name, text in with_passwords.items():
        password = draw(5, string.ascii_lowercase) + draw(2, string.digits) + draw(6)
        yield Secret(name, text.replace("@@", password, 1), (password,))

    with_tokens = {
        "aws-secret": ("aws_secret_access_key = @@", draw(40, BASE64)),
        "aws-configure": ("aws configure set aws_secret_access_key @@", draw(40, BASE64)),
        "azure": ("run 'AccountName=a;AccountKey=@@==;'", draw(86, BASE64)),
        "bearer": ("curl -H 'Authorization: Bearer @@' localhost", draw(32)),
        "basic": ('curl -H "Authorization: Basic @@==" localhost', draw(26)),
        "api-key-header": ('curl -H "X-Api-Key: @@" localhost', draw(32, HEX)),
        "cookie": ("curl -H 'Cookie: theme=dark; sid=@@' localhost", draw(26)),
        "set-cookie": ("Set-Cookie: session=@@; Path=/; HttpOnly", draw(26)),
        "query": ("curl 'localhost/v1?access_token=@@&page=2'", draw(30)),
        "signed-url": ("curl 'localhost/a.zip?sv=2&sig=@@'", draw(44)),
        "npmrc": ("//registry.example.com/:_authToken=@@", draw(36, HEX)),
        "uuid-key": ("HEROKU_API_KEY=@@", "-".join(draw(length, HEX) for length in (8, 4, 4, 4, 12))),
        "rails": ("SECRET_KEY_BASE=@@", draw(64, HEX)),
        "camel-case": ("const clientSecret = '@@'", draw(24)),
        "go": ('token := "@@"', draw(32, HEX)),
        "prose-key": ("my api key is @@.", draw(32, HEX)),
    }
    for name, (text, token) in with_tokens.items():
        yield Secret(name, text.replace("@@", token), (token[:12], token[-12:]))

    begin, end = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
    layouts = {
        "pem": lambda body: "\n".join([begin, *body, end]),
        "pem-escaped": lambda body: "echo '" + "\\n".join([begin, *body, end]) + "'",
        "pem-one-line": lambda body: " ".join([begin, *body, end]),
        "pem-head": lambda body: "\n".join([begin, *body]),
        "pem-tail": lambda body: "\n".join([*reversed(body), end]),
        "pem-numbered": lambda body: "\n".join(f"{n:6}→{line}" for n, line in enumerate([begin, *body, end], 1)),
        "pem-tabbed": lambda body: "\n".join(f"{n}\t{line}" for n, line in enumerate([*body, end], 8)),
        "pem-in-code": lambda body: " +\n".join(f'  "{line}\\n"' for line in [begin, *body, end]),
        "pem-encrypted": lambda body: "\n".join([begin, "Proc-Type: 4,ENCRYPTED", "DEK-Info: DES,0A", "", *body, end]),
    }
    for name, layout in layouts.items():
        body = [*(draw(64, BASE64) for _ in range(5)), draw(22, BASE64) + "=="]
        yield Secret(name, layout(body), tuple(line[4:20] for line in body))


SECRETS = list(secrets())
