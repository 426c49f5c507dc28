import runpy
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from platformdirs import user_cache_path

import etl
from etl.config import APP

FOLDER = Path(__file__).resolve().parent.parent / "notebooks"
# What each shows of the example data.
EXPECTED = {
    "1-tour": ["Using the example data", "shop/cart.py", "Renew the proxy's certificate", ".jsonl"],
    "2-cost-and-ledger": [
        "Using the example data",
        "Cart total and shipping",
        "image/png",
        "gemini-cli",
        "idle for over",
    ],
    "3-your-own-rule": ["Using your store", "Errors: 0", "by rule git-history-verb"],
}


def test_no_notebook_is_untested_or_has_saved_outputs():
    assert sorted(path.stem for path in FOLDER.glob("*.ipynb")) == list(EXPECTED)
    for path in FOLDER.glob("*.ipynb"):
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.slow
def test_a_notebook_runs_and_leaves_the_users_store_as_it_was(name, own_example_db, monkeypatch):
    before = own_example_db.read_bytes()
    if "Using your store" in EXPECTED[name]:
        monkeypatch.setenv("ETL_DB", str(own_example_db))
    else:
        # As on a second visit, which spares building the same store again.
        shutil.copy(own_example_db, user_cache_path(APP, appauthor=False, ensure_exists=True) / "example.duckdb")
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", 4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": FOLDER}}).execute()
    shown = str([cell.get("outputs") for cell in notebook.cells]).replace("\\'", "'")
    assert [text for text in EXPECTED[name] if text not in shown] == []
    assert own_example_db.read_bytes() == before


def test_a_damaged_store_is_reported_and_not_passed_over(home, monkeypatch):
    (home / "facts.duckdb").write_bytes(b"not a store" * 1000)
    monkeypatch.setenv("ETL_DB", str(home / "facts.duckdb"))
    with pytest.raises(etl.EtlError, match="damaged"):
        runpy.run_path(str(FOLDER / "stores.py"))["own_or_example"]()
