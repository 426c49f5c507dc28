import gc
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from etl.store import opening

ROOT = Path(__file__).resolve().parent.parent
OUTSIDE = ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "ETL_DB", "ETL_CONFIG", "GIT_DIR", "GIT_WORK_TREE")
OUTSIDE += ("CODEX_HOME", "GEMINI_CLI_HOME", "OPENCODE_DB")
OUTSIDE += ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME")

relaxed = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=60, derandomize=True, **relaxed)
settings.register_profile("long", max_examples=5000, **relaxed)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
gc.set_threshold(200_000)  # As in the command.
opening.SETTINGS["threads"] = "1"  # The tests keep every core busy. Commands run as processes use all threads.


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the slow tests, and those that read ../shared")


def pytest_collection_modifyitems(config, items):
    for item in [] if config.getoption("--all") else items:
        if item.get_closest_marker("slow") or "shared" in item.fixturenames:
            item.add_marker(pytest.mark.skip("it runs with --all"))


def move_home(patch, folder):
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        patch.setenv(name, str(folder))
    for name in OUTSIDE:
        patch.delenv(name, raising=False)
    patch.setenv("PYTHONPATH", str(ROOT))
    patch.chdir(folder)


@pytest.fixture(scope="session", autouse=True)
def scratch_home_for_shared_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        move_home(patch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(scope="session", autouse=True)
def new_stores_are_copies_of_a_blank_one(scratch_home_for_shared_fixtures, tmp_path_factory):
    """Making the tables and views is a fifth of a small run. Commands run as processes make their own."""
    from etl.config import Config
    from etl.engine import updates
    from etl.store.paths import locate

    plain, blank = updates.writing, locate(tmp_path_factory.mktemp("blank") / "facts.duckdb")
    blank.make_side()

    def writing(paths):
        if not blank.db.exists():
            with plain(blank) as (con, _):
                updates.OpenStore(updates.Change(con, Config(blank.side / "config.toml"), blank), []).take_up_packs()
        if not paths.db.exists():
            shutil.copyfile(blank.db, paths.db)
        return plain(paths)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(updates, "writing", writing)
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has an empty home of its own, and works in it."""
    folder = Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))  # Numbering thousands of folders is slow.
    move_home(monkeypatch, folder)
    return folder


@pytest.fixture(autouse=True)
def only_what_the_test_derives(request, monkeypatch):
    """Under `derives(NAME, ...)`, the test's own runs leave empty what neither these nor a user's pack depend on."""
    from etl.engine import updates

    if not (marker := request.node.get_closest_marker("derives")):
        return
    plain = updates.refresh_sessions

    def refresh_sessions(con, config, graph, *rest):
        users = [name for node in graph.nodes if node.origins for name in node.makes]
        wanted = graph.below([*marker.args, *users], ("view", "archive", "session", "project", "whole"))
        graph.nodes = [node for node in graph.nodes if node.makes or set(node.reads).intersection(wanted)]
        for node in graph.nodes:
            if node.is_kept and not node.makes.keys() & wanted:
                node.needs = []
        return plain(con, config, graph, *rest)

    monkeypatch.setattr(updates, "refresh_sessions", refresh_sessions)


@pytest.fixture
def config_file(home, monkeypatch):
    """Where this test's config file goes; it does not exist yet."""
    monkeypatch.setenv("ETL_CONFIG", str(home / "config.toml"))
    return home / "config.toml"


@pytest.fixture(scope="session")
def cli():
    """cli("sql", query, "--db", db) runs the command in this process, and expects exit status `code`."""
    from etl.cli.main import cli as command

    def invoke(*arguments, code=0, input=None):
        result = CliRunner().invoke(command, [str(a) for a in arguments], input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "corpus").is_dir():
        pytest.skip("the public transcripts are not in ../shared")
    return folder


def loaded(source, tmp_path_factory):
    import etl

    db = tmp_path_factory.mktemp("store") / "facts.duckdb"
    etl.run([source], db=db)
    return db


@pytest.fixture(scope="session")
def example_db(tmp_path_factory):
    """A store of examples/projects. Tests that write use `own_example_db`."""
    return loaded(ROOT / "examples" / "projects", tmp_path_factory)


@pytest.fixture
def own_example_db(example_db, tmp_path):
    return shutil.copytree(example_db.parent, tmp_path / "store") / example_db.name


@pytest.fixture(scope="session")
def corpus_db(shared, tmp_path_factory):
    """Parallel workers share one, which the first of them makes."""
    import etl

    top = tmp_path_factory.getbasetemp()
    db = (top.parent if "PYTEST_XDIST_WORKER" in os.environ else top) / "corpus" / "facts.duckdb"
    etl.run([shared / "corpus" / "projects"], db=db)
    return db


@pytest.fixture(scope="session")
def current_db(shared, tmp_path_factory):
    return loaded(shared / "current" / "projects", tmp_path_factory)
