import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.parse.shell.commands import commands
from etl.parse.shell.hosts import destinations
from etl.parse.shell.operations import packages
from etl.parse.shell.requests import named_paths, named_programs
from etl.parse.shell.syntax import MAX_CHARACTERS, simple_commands


def words(script):
    return [[command.program, *command.args] for command in commands(script)]


def hosts(script):
    return [host for c in commands(script) for host in destinations(c.program, c.name, c.operands, c.options)]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ('a 1 && b \'x y\' || c "q\\"r"; d\\ e', [["a", "1"], ["b", "x y"], ["c", 'q"r'], ["d e"]]),
        ("A=1 sudo -u me env -u X B=2 timeout -s KILL 5 /usr/bin/ls -l", [["ls", "-l"]]),
        ("uv run --with rich python3.12 -m pytest -k 'a b'", [["pytest", "-k", "a b"]]),
        ("python tool.py -m fast", [["python", "tool.py", "-m", "fast"]]),
        ("npx -y prettier@3 --check .", [["prettier", "--check", "."]]),
        ("mise exec node@22 -- npm test", [["npm", "test"]]),
        ("command -v ssh", [["command", "-v", "ssh"]]),
        ("bash -lc 'a; b'", [["a"], ["b"]]),
        (
            "docker exec -u root db sh -c 'ls /'",
            [["docker", "exec", "-u", "root", "db", "sh", "-c", "ls /"], ["ls", "/"]],
        ),
        ("a 2>&1 b >log c", [["a", "b", "c"]]),
        ('echo "at $(date +%s)"', [["date", "+%s"], ["echo", "at $(date +%s)"]]),
        ("for f in *.py; do ruff $f; done", [["ruff", "$f"]]),
        ("if [ -f x ]; then a; else b; fi", [["a"], ["b"]]),
        ("D=/srv; ls $D/a \"${D} b\" '$D'", [["ls", "/srv/a", "/srv b", "$D"]]),
        (
            'git commit -m "$(cat <<\'EOF\'\nFix "it"\n\nssh nas\nEOF\n)"',
            [["git", "commit", "-m", 'Fix "it"\n\nssh nas']],
        ),
        ("python - <<'EOF' 2>&1 | tail -1\nrm -rf x\nEOF\nls", [["python", "-"], ["tail", "-1"], ["ls"]]),
        ("cat <<EOF; ls\nrm -rf x\nEOF", [["cat"], ["ls"]]),
        ("echo é{😀 'ü'\r\nls", [["echo", "é{😀", "ü"], ["ls"]]),
        ("# rm -rf x", []),
    ],
)
def test_commands(script, expected):
    assert words(script) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("ssh -o StrictHostKeyChecking=no -vp 22 root@NAS", ["nas"]),
        ("ssh -J me@jump:2222 inner ls", ["jump", "inner"]),
        ("ssh outer 'ssh inner uptime'", ["outer", "inner"]),
        ("ssh ssh://me@nas:22", ["nas"]),
        ("ssh me@fe80::1", ["fe80::1"]),
        ("sshpass -p x ssh nas", ["nas"]),
        ("H=nas; ssh $USER@$H", ["nas"]),
        ("scp -P 22 a.txt me@[2001:db8::1]:/tmp/", ["2001:db8::1"]),
        ("scp one:a two:b", ["one", "two"]),
        ("sftp -b batch me@files:/in", ["files"]),
        ("tar cz . | ssh nas 'tar xz'", ["nas"]),
        ("curl -o out.json example.org/a", ["example.org"]),
        ('curl "https://me:$TOKEN@api.example.org/$id"', ["api.example.org"]),
        ("curl -d 'url=https://other.example' http://[::1]:80/", ["::1"]),
        ("psql postgresql://me@db:5432/app", ["db"]),
        ("psql -d 'host=db user=me'", ["db"]),
        ("mysql -hdb -uroot app", ["db"]),
        ("redis-cli -u redis://cache:6379 ping", ["cache"]),
        ("git clone git@example.org:me/app.git", ["example.org"]),
        ("ssh $HOST; ssh web$N; curl https://$DOMAIN/a", []),
        ("H=a; for H in b c; do ssh $H; done", []),
        ("rsync -a src/ ./a:b C:/backup", []),
        ("git push origin main:main; psql -h /var/run/postgresql -d app; nc -l 8080", []),
        ("curl file:///etc/hosts; man ssh; which curl; ssh-keygen -R nas; ssh -V", []),
        ("grep 'ssh nas' notes; echo ssh nas; git commit -m \"a; ssh nas\"", []),
        ('echo "unterminated; ssh nas', []),
        ("cat <<EOF\nssh nas", []),
    ],
)
def test_hosts(script, expected):
    assert hosts(script) == expected


@pytest.mark.parametrize(
    ("script", "name", "operation"),
    [
        ("tar -tzf a.tgz", "tar", "verification"),
        ("tar tzf a.tgz", "tar tzf", "verification"),
        ("tar -xzf t.tgz", "tar", "archive"),
        ("git -C app clean -fdx", "git clean", "destructive"),
        ("git clean -fdn", "git clean", "inspect"),
        ("git -C app push", "git push", "version_control"),
        ("cargo +nightly test", "cargo test", "test"),
        ("./gradlew clean :app:testDebugUnitTest", "gradlew :app:testDebugUnitTest", "test"),
        ("mvn -q verify", "mvn verify", "test"),
        ("make -j 4", "make", "build"),
        ("npm run test:watch", "npm run test:watch", "test"),
        ("npm run build:test", "npm run build:test", "build"),
        ("bundle exec rspec", "rspec", "test"),
        ("python manage.py test", "python manage.py test", "test"),
        ("./scripts/run-tests.sh", "run-tests.sh", "test"),
        ("/tmp/app-test serve", "app-test", "run"),
        ("npx tsc --noEmit", "tsc", "lint"),
        ("kubectl -n shop apply -f app.yaml", "kubectl apply", "deploy"),
        ("kubectl apply --dry-run=client -f app.yaml", "kubectl apply", "inspect"),
        ("cat > a.txt <<EOF\nx\nEOF", "cat", "write"),
        ("ls | grep x", "grep", None),
        ("test -f x", "test", None),
    ],
)
def test_operations(script, name, operation):
    last = commands(script)[-1]
    assert (last.name, last.operation) == (name, operation)


@pytest.mark.parametrize(
    ("script", "is_masked"),
    [
        ("t", False),
        ("cd a && t 2>&1 && b", False),
        ("t && b 2>&1 | tail", False),
        ("set -o pipefail; t | tail", False),
        ("set -e\nt\nb", False),
        ("t || exit 1", False),
        ("a && t 2>&1 | tail", True),
        ("(cd a; t) | tail", True),
        ("t; b", True),
        ("t && b || c", True),
        ("a || t", True),
        ("! t", True),
        ("t &", True),
        ("x=$(t); b", True),
        ("ssh nas t | tail", True),
        ("if t; then b; fi", True),
    ],
)
def test_whether_exit_status_zero_proves_success(script, is_masked):
    assert [command.written.is_masked for command in commands(script) if command.program == "t"] == [is_masked]


def test_remote_commands_know_their_host():
    found = commands("ssh -t me@nas sudo unzip -t a.zip && ls")
    assert [(command.program, command.host) for command in found] == [("ssh", None), ("unzip", "nas"), ("ls", None)]


def test_folders_follow_cd_but_not_out_of_a_subshell():
    found = simple_commands("cd a && x; (cd ../b; y); z > out; cd /c; w")
    assert [command.directory for command in found if command.words[0] != "cd"] == ["a", "b", "a", "/c"]
    assert found[4].writes == ("out",)


def test_heredoc_is_standard_input_also_through_cat():
    assert commands("git commit -F - <<EOF\nFix\nEOF")[0].written.stdin == "Fix"
    assert commands("cat <<EOF | git commit -F -\nFix\nEOF")[1].written.stdin == "Fix"


def test_packages_lose_versions_and_local_files():
    (command,) = commands("uv pip install -r dev.txt ./local a.whl 'rich>=13' httpx[http2] $MORE")
    assert packages(command.name, command.operands) == ["rich", "httpx"]


def test_limits():
    assert words("cat > a <<EOF\n" + "line\n" * MAX_CHARACTERS + "EOF\nmake") == [["cat"], ["make"]]
    assert words("echo " + "x" * MAX_CHARACTERS) == []
    assert words("( " * 2000 + "a" + " )" * 2000 + "; b") == [["b"]]
    assert words("cat > a <<EOF\n" + "ssh $b " * 5000 + "\nEOF\nmake") == [["cat"], ["make"]]
    assert words("a|" * 40_000) == []
    assert words("ls; " + "a@" * 40_000)[0] == ["ls"]
    assert len(words("a && " * 5000 + "b")) == 5001
    assert words("sudo " * 2000 + "ls")[0][0] == "sudo"
    assert len(words("a=xx; " + "a=$a$a; " * 100 + "echo $a")[0][1]) < 300_000


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r"), max_size=8), max_size=4))
def test_quoted_arguments_come_back_and_never_run(arguments):
    script = " ".join(["echo", *("'" + argument.replace("'", "'\"'\"'") + "'" for argument in arguments)])
    assert words(script) == [shlex.split(script)]


PIECES = [*"'\"`$(){}[]<>|&;#\\\n =!-é😀\0", "<<EOF", "\nEOF\n", "<<<", "$(", "&&", "2>&1", "if ", "then ", "for a in "]
PIECES += [
    "ssh ",
    "sudo ",
    "bash -c ",
    "docker exec ",
    "npm run ",
    "curl ",
    "cd ",
    "a=",
    "$a",
    "x",
    "-- ",
    "''",
    "eval ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_parses(script):
    assert all(command.program for command in commands(script))
    assert all(hosts(script))
    assert all(path in script.replace("\\", "/") for path in named_paths(script))


def test_paths_of_a_request():
    request = (
        r"See ./run.sh, C:\app\main.cs and (docs/a.md#L3). Not e.g. v1.2, 24/7, feat/login, @scope/pkg or a.io/b.js"
    )
    assert named_paths(request) == ["./run.sh", "C:/app/main.cs", "docs/a.md"]


def test_programs_of_a_request():
    request = "Make it go. Docker fails on `cargo build`, not in `task` or `the end`:\n```sh\nsudo helm list\n```"
    assert named_programs(request) == ["helm", "cargo", "docker"]
