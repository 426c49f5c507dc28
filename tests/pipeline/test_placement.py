from pathlib import Path

import pytest

import etl
from etl.hooks import index
from etl.projects import mapped_project, select_project
from etl.store.paths import locate
from tests.transcripts import Transcript


def session(name, cwd, *calls, branch="HEAD", day=2):
    """A call is `edit PATH`, `read PATH` or a shell command."""
    made = Transcript(name, cwd, f"2026-03-{day:02}T09:00:00", branch)
    made.prompt("Raise the limit")
    for call in calls:
        verb, _, path = call.partition(" ")
        if verb == "edit":
            made.edit(path, "3", "5")
        elif verb == "read":
            made.read(path)
        else:
            made.bash(call)
    return made


def pairs(db, query="select session_id, project from sessions"):
    with etl.connect(db) as con:
        return dict(con.execute(query).fetchall())


ABOVE = {
    "inside": ("/code/shop", "ls", "edit shop/src/a.py", "edit /home/dev/.claude/plans/p.md"),
    "commands": ("/code/shop", "cd shop && pytest", "git -C /code/shop log", "ls"),
    "glance": ("/code/shop", "read blog/a.md", "edit shop/b.py", "edit shop/b.py"),
    "worktree": ("/code/shop", "edit shop/.worktrees/x/c.py"),
    "several": ("/code", "edit blog/a.md", *["edit shop/a.py"] * 9),
    "compares": ("/code", "read blog/a.md", "read shop/a.py", "read shop/b.py"),
    "outside": ("/code", "edit shop/a.py", "edit notes.md", "edit todo.md"),
    "alike": ("/code", "edit shop-old/a.py"),
    "no-repository": ("/code", "edit notes/a.md"),
}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_session_above_a_repository_that_others_show(tmp_path, order):
    shown = {name: f"/code/{name}" for name in ("shop", "blog", "shop/src", "notes")}
    for name, cwd in shown.items():
        session(name.replace("/", "-"), cwd, branch="HEAD" if name == "notes" else "main").save(tmp_path / "0")
    for name, (_, *calls) in ABOVE.items():
        session(name, "/code", *calls).save(tmp_path / "1")
    session("top", "/code/shop", "edit src/z.py", branch="main").save(tmp_path / "1")
    db = tmp_path / "facts.duckdb"
    for part in order:
        etl.run([tmp_path / str(part)], db=db)
    expected = {name: case[0] for name, case in ABOVE.items()} | {"top": "/code/shop"}
    assert expected.items() <= pairs(db).items()
    paths = pairs(db, "select session_id, min(path) from file_edits group by all")
    assert (paths["inside"], paths["worktree"], paths["outside"]) == ("src/a.py", "c.py", "notes.md")
    with etl.connect(db) as con:
        assert select_project(con, "/code") == "/code"


def test_a_repository_on_disk_is_remembered_and_forgotten_with_its_session(tmp_path, cli):
    code, db = tmp_path.resolve() / "code", tmp_path / "facts.duckdb"
    config = code / "team" / "shop" / ".git" / "config"
    config.parent.mkdir(parents=True)
    config.write_text('[remote "origin"]\nurl = git@example.com:team/shop.git\n')
    session("first", str(code), "edit team/shop/src/a.py").save(tmp_path / "projects")
    etl.run([tmp_path / "projects"], db=db)
    code.rename(tmp_path / "gone")
    session("other", "/elsewhere").save(tmp_path / "projects")
    etl.run([tmp_path / "projects"], db=db)
    assert pairs(db, "select path, project from file_edits") == {"src/a.py": "example.com/team/shop"}
    cli("forget", "--session", "first", "--yes", "--db", db)
    assert pairs(db, "select cwd, root from archived.folders") == {}


def test_case_matters_except_on_a_windows_drive(tmp_path):
    db, name = tmp_path / "facts.duckdb", "C:/Dev/Shop"
    session("late", "/mnt/c/dev/shop", "edit /mnt/c/DEV/shop/a.py", day=9).save(tmp_path / "late")
    etl.run([tmp_path / "late"], db=db)
    etl.remember("Invoices are numbered per country.", db=db, project="/mnt/c/dev/shop")
    folders = ["c:\\Dev\\Shop", "C:/dev/SHOP", "/c/dev/shop", "D:\\Dev\\Shop", "/srv/Shop", "/srv/shop"]
    for number, cwd in enumerate(folders):
        session(str(number), cwd, day=number + 1).save(tmp_path / "early")
    etl.run([tmp_path / "early"], db=db)
    projects = [name, name, name, "D:/Dev/Shop", "/srv/Shop", "/srv/shop", name]
    assert [project for _, project in sorted(pairs(db).items())] == projects
    assert pairs(db, "select path, project from file_edits") == {"a.py": name}
    with etl.connect(db) as con:
        assert {select_project(con, folder) for folder in ("c:\\DEV\\shop\\", "/mnt/c/Dev/Shop")} == {name}
    assert len(index.load(locate(db), Path("/mnt/c/DEV/SHOP"), "entries")["entries"]) == 1
    assert mapped_project("/c/dev/shop/src", {"C:\\Dev\\Shop": "shop"}) == "shop"
