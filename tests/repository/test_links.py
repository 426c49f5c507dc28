"""One checkout with no remote, and sessions from other machines: which join it, and which wrote what."""

import json
from datetime import timedelta
from types import SimpleNamespace

import pytest

import etl
from etl.hooks.index import Index
from etl.knowledge.reviews import review
from etl.ledger.line_history import origins
from etl.store.paths import locate
from tests.repository.checkouts import Checkout
from tests.transcripts import Transcript


def code(name, lines=4):
    return "".join(f"{name}_{number} = compute('{name}', {number})\n" for number in range(lines))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    top = tmp_path_factory.mktemp("links")
    repo, sessions, hashes = Checkout(top / "checkout"), [], {}

    def session(name, cwd="/Users/ann/shop", **options):
        repo.now += timedelta(days=2)
        sessions.append(Transcript(name, cwd, repo.now.isoformat(), **options))
        sessions[-1].prompt(f"Work on {name}")
        return sessions[-1]

    template = {"src/app.py": code("app"), "src/views.py": code("views"), "LICENSE": code("terms")}
    hashes["root"] = repo.commit("Begin", template)

    session("by-hand").write("src/cart.py", code("cart"))
    sessions[-1].bash("git push", "To git@example.com:acme/shop.git\n   1a2b3c4..5e5e5e5  main -> main")
    hashes["by-hand"] = repo.commit("Add a cart", {"src/cart.py": code("cart") + code("persons", 1)})
    session("rewrites").edit("src/cart.py", "pass", code("persons", 1))
    session("asks").say("LEARNED: The cart keeps its prices in whole cents.")

    session("subfolder", "/home/bo/store/src").write("tax/rates.py", code("tax"))
    hashes["subfolder"] = repo.commit("Add tax", {"src/tax/rates.py": code("tax")})
    session("windows", "C:\\Code\\Shop").write("x", "")
    sessions[-1].tool("Edit", {"file_path": "c:\\code\\shop\\src\\app.py", "old_string": "", "new_string": code("win")})
    hashes["windows"] = repo.commit("Run on Windows", {"src/app.py": code("app") + code("win").replace("'", '"')})

    session("shell").bash(f"cat > src/ship.py <<'EOF'\n{code('ship')}EOF")
    hashes["shell"] = repo.commit("Ship", {"src/ship.py": code("ship")})
    session("wrapped").write("src/long.py", code("long") + "total = add_up(the_first_long_argument_of_all, second)\n")
    wrapped = code("long") + "total = add_up(\n    the_first_long_argument_of_all,\n    second,\n)\n"
    hashes["wrapped"] = repo.commit("Add up", {"src/long.py": wrapped})

    amends = session("amends")
    amends.write("src/pay.py", code("pay"))
    amends.bash("git commit -am Draft", f"[main {repo.commit('Draft', {'src/pay.py': code('pay')})[:7]}] Draft")
    hashes["amends"] = repo.commit("Take payments", None, "--amend")
    amends.bash("git commit --amend -m 'Take payments'", f"[main {hashes['amends'][:7]}] Take payments")
    amends.bash("cd /tmp/try && git init && git commit -am Try", "[main (root-commit) 0f0f0f0] Try")

    session("first-half", branch="gifts").write("src/gift.py", code("gift"))
    session("second-half", branch="gifts").write("src/wrap.py", code("wrap", 12))
    hashes["squash"] = repo.commit("Add gifts (#7)", {"src/gift.py": code("gift"), "src/wrap.py": code("wrap", 12)})
    session("beside-a-bot").write("src/pins.py", code("pins"))
    repo.commit("Bump the pins", {"src/pins.py": code("pins")}, author="renovate[bot]")
    session("delegates").tool("Task", {"prompt": "Add refunds", "subagent_type": "general-purpose"}, "Done.")
    repo.now -= timedelta(minutes=110)
    hashes["delegates"] = repo.commit("Add refunds", {"src/refund.py": code("refund")})
    session("substitutes").bash("sed -i s/tax/vat/ src/tax/rates.py")
    hashes["substitutes"] = repo.commit("Say VAT", {"src/tax/rates.py": code("vat")})
    session("shares").write("src/stock.py", code("stock"))
    sessions[-1].tool("Task", {"prompt": "Add the shelves", "subagent_type": "general-purpose"}, "Done.")
    hashes["shares"] = repo.commit("Keep stock", {"src/stock.py": code("stock") + code("shelf")})

    session("nested", "/Users/ann/shop/.worktrees/ann/gifts", branch="ann/gifts").read("src/gift.py", code("gift"))
    session("remote", "/srv/job-1").bash("git remote -v", "origin\thttps://example.com/acme/shop.git (fetch)")
    session("logs", "/srv/job-2").bash("git log --oneline -1", f"{hashes['shell'][:7]} Ship")
    reads = session("reads", "/srv/job-3")
    reads.read("src/cart.py", code("cart"))
    reads.read("src/ship.py", code("ship"))

    twin = session("twin", "/Users/cy/blog")
    twin.read("src/app.py", code("app"))
    twin.read("src/views.py", code("views"))
    twin.write("LICENSE", code("terms"))
    twin.edit("src/views.py", "pass", code("posts"))
    fork = session("fork", "/Users/cy/shop")
    fork.bash("git log --oneline", f"{hashes['shell'][:7]} Ship")
    fork.bash("git push", "To git@example.com:cy/shop.git\n   1a2b3c4..5e5e5e5  main -> main")
    viewer = session("reviews", "/Users/cy/notes")
    viewer.bash("gh pr view https://example.com/acme/shop/pull/7", f"{hashes['squash']} Add gifts")
    viewer.record("pr-link", prNumber=7, prUrl="https://example.com/acme/shop/pull/7")
    viewer.bash("git -C /Users/cy/elsewhere log --oneline", f"{hashes['shell'][:7]} Ship")
    stranger = session("same-path")
    stranger.read("lib/engine.rs", code("engine"))
    stranger.read("lib/piston.rs", code("piston"))
    session("mapped", "/Users/ann/shop/site").say("It is a site.")

    for one in sessions:
        one.save(top / "projects")
    (top / "config.toml").write_text('[projects]\n"/Users/ann/shop/site" = "site"\n')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ETL_CONFIG", str(top / "config.toml"))
        db = top / "store" / "facts.duckdb"
        etl.run([top / "projects"], db=db)
        note = etl.remember("Tax rates are kept in basis points.", project="/home/bo/store/src", db=db)
        [(key,)] = rows(db, "select key from knowledge where content like '%whole cents%'")
        review(key, content="Prices are whole cents.", db=db)
        ids = rows(db, "select id from ledger order by id")
        tops = rows(db, "select worktree from sessions where session_id = 'nested'")
        etl.add_repository(repo.folder, db)
        project = repo.folder.as_posix()
        yield SimpleNamespace(
            top=top, db=db, folder=repo.folder, project=project, note=note, key=key, ids=ids, tops=tops, hashes=hashes
        )


def rows(db, sql):
    with etl.connect(db) as con:
        return con.execute(sql).fetchall()


def test_sessions_join_on_evidence_and_lookalikes_do_not(shop):
    projects = dict(rows(shop.db, "select session_id, project from sessions"))
    assert {name for name in projects if projects[name] != shop.project} == {
        "twin",
        "fork",
        "reviews",
        "same-path",
        "mapped",
    }
    assert projects["mapped"] == "site"
    evidence = dict(rows(shop.db, "select session_id, evidence from joined_sessions"))
    expected = {"by-hand": "work", "asks": "folder", "remote": "remote", "logs": "content", "reads": "content"}
    assert expected.items() <= evidence.items()


def test_paths_are_relative_to_the_repository_wherever_a_session_started(shop):
    paths = rows(shop.db, "select session_id, relative_path from edited_file")
    assert {("subfolder", "src/tax/rates.py"), ("windows", "src/app.py")} <= set(paths)


def test_a_worktree_named_after_its_branch_is_known_without_the_repository(shop):
    assert shop.tops == [("/Users/ann/shop/.worktrees/ann/gifts",)]


def test_a_note_follows_its_sessions_and_hooks_find_it_in_the_checkout(shop):
    keys = {shop.note.key, shop.key}
    assert sorted(rows(shop.db, "select key, project from knowledge")) == [(key, shop.project) for key in sorted(keys)]
    assert {one["key"] for one in Index(locate(shop.db), shop.folder / "src").latest()} == keys


def test_a_verdict_and_the_ledgers_ids_outlast_joining(shop):
    assert rows(shop.db, f"select content from knowledge where key = '{shop.key}'") == [("Prices are whole cents.",)]
    assert rows(shop.db, "select id from ledger order by id") == shop.ids


def test_each_commit_is_linked_to_the_sessions_whose_work_it_holds(shop):
    names = {hash_: name for name, hash_ in shop.hashes.items()}
    links = rows(shop.db, "select hash, session_id, basis, share from commit_sessions")
    assert {(names.get(hash_), session): tuple(rest) for hash_, session, *rest in links} == {
        ("by-hand", "by-hand"): ("content", 0.8),
        ("subfolder", "subfolder"): ("content", 1),
        ("windows", "windows"): ("content", 1),
        ("shell", "shell"): ("content", 1),
        ("wrapped", "wrapped"): ("content", 0.667),
        ("amends", "amends"): ("content", 1),
        ("squash", "first-half"): ("content", 0.25),
        ("squash", "second-half"): ("content", 0.75),
        ("delegates", "delegates"): ("time", 0),
        ("substitutes", "substitutes"): ("files", 0),
        ("shares", "shares"): ("content", 0.5),
    }


def test_the_ledger_lists_each_commit_once_and_why_explains_a_link(shop, cli):
    listed = rows(shop.db, "select entry_id, message from commits where entry_id in ('amends', 'by-hand', 'gifts')")
    assert sorted(listed) == [("amends", "Take payments"), ("by-hand", "Add a cart"), ("gifts", "Add gifts (#7)")]
    [(fact,)] = rows(shop.db, "select fact_id from commit_sessions where session_id = 'by-hand'")
    assert "src/cart.py" in cli("why", fact, "--db", shop.db).stdout


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("src/cart.py:1", [("by-hand", True)]),
        ("src/cart.py:5", []),  # A person's line, which a later session wrote again.
        ("src/ship.py:2", [("shell", True)]),
        ("src/long.py:6", [("wrapped", True)]),
        ("src/refund.py:1", []),
        ("src/tax/rates.py:1", [("substitutes", False)]),
        ("src/stock.py:1", [("shares", True)]),
        ("src/stock.py:5", [("shares", False)]),
    ],
)
def test_blame_goes_by_the_commit_of_a_line(shop, place, expected):
    found = etl.blame(shop.folder / place, db=shop.db)
    assert [(one.session_id, one.is_recorded) for one in found.sources] == expected
    assert found.commit in shop.hashes.values()
    titles = dict(rows(shop.db, "select id, title from ledger")) if expected else {}
    assert all(one.entry_title == titles[one.entry_id] for one in found.sources)


def test_blame_follows_a_line_that_was_indented_reworded_or_moved(tmp_path):
    repo = Checkout(tmp_path.resolve() / "shop")
    calls, moved = "first = price(cart)\nsecond = price(cart)\n", code("moved", 2)
    repo.commit("Begin", {"a.py": "charge_the_card(order)\n", "b.py": calls, "c.py": code("stays", 6)})
    session = Transcript("s", repo.folder.as_posix(), (repo.now + timedelta(hours=1)).isoformat())
    guarded = "if order.is_payable():\n    charge_the_card(order)\n"
    session.edit("a.py", "charge_the_card(order)\n", guarded)
    session.edit("b.py", "price(cart)", "gross_price(cart, region)")
    session.edit("c.py", "", moved)
    session.save(tmp_path / "projects")
    reworded = calls.replace("price(cart)", "gross_price(cart, region)")
    repo.commit("Change", {"a.py": guarded, "b.py": reworded, "c.py": moved + code("stays", 6)})
    repo.commit("Move by hand", {"c.py": code("stays", 6) + moved})
    etl.run([tmp_path / "projects"], db=(db := tmp_path / "facts.duckdb"))
    found = [etl.blame(repo.folder / place, db=db).is_known for place in ("a.py:2", "b.py:2", "c.py:8", "c.py:1")]
    assert found == [True, True, True, False]


def test_git_names_a_lines_commit_whatever_the_files_name_and_the_settings(tmp_path):
    repo, name = Checkout(tmp_path), 'größe/"maße".py'
    commit = repo.commit("Measure", {name: code("size")})
    repo.git("config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    found = origins(repo.folder, name, code("size").splitlines(), 1)
    assert [(one.hash, one.path) for one in found] == [(commit, name)]


def test_a_checkout_without_sessions_says_what_to_run(shop, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(Checkout(tmp_path / "new").folder)
    done = cli("cost", "--json", "--db", shop.db)
    assert json.loads(done.stdout) == [] and "etl repo add ." in done.stderr


@pytest.mark.slow
def test_the_order_of_loading_does_not_matter_and_it_all_outlasts_the_checkout(shop, monkeypatch):
    monkeypatch.setenv("ETL_CONFIG", str(shop.top / "config.toml"))
    db = shop.top / "other" / "facts.duckdb"
    etl.add_repository(shop.folder, db)
    away = shop.folder.rename(shop.top / "away")
    etl.run([shop.top / "projects"], db=db)
    away.rename(shop.folder)
    for sql in "select session_id, project, root from sessions order by all", "from commit_sessions order by all":
        assert rows(db, sql) == rows(shop.db, sql)
