import subprocess

import pytest


@pytest.fixture
def git(monkeypatch):
    """git(folder, *arguments) runs real git, with no settings but the test's own."""
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Dev")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "dev@example.com")

    def run(folder, *arguments):
        return subprocess.run(
            ["git", *map(str, arguments)], cwd=folder, check=True, capture_output=True, text=True
        ).stdout

    return run


@pytest.fixture
def repo(git, tmp_path):
    folder = tmp_path.resolve() / "my shop"
    folder.mkdir()
    git(folder, "init", "-b", "main")
    return folder


@pytest.fixture
def commit(git):
    def make(folder, message, *options, **files):
        for name, content in files.items():
            (folder / f"{name}.py").write_text(content)
            git(folder, "add", f"{name}.py")
        return git(folder, "commit", "--allow-empty", "-m", message, *options)

    return make
