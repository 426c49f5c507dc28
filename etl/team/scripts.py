"""The SQL of queries/team/."""

from etl.resources import data_folder


def script(name: str) -> str:
    return (data_folder("queries") / "team" / f"{name}.sql").read_text("utf-8")
