"""The rows that the reader emits: the archive's tables, less what the store adds."""

from collections import Counter
from operator import itemgetter
from typing import Any

from etl.packing import packed

Row = tuple[Any, ...]

SOURCE = "source_id:bigint generation:bigint"
PLACE = f"{SOURCE} line:bigint session_id thread is_nested:bool ts clock cwd branch version entrypoint"
COLUMNS = {
    "messages": f"{PLACE} block:bigint message_id likeness:bigint author kind text action_id question flags",
    "calls": f"{PLACE} block:bigint action_id tool kind input path response_key decoded",
    "results": f"{SOURCE} line:bigint session_id is_nested:bool ts action_id standing:bigint outcome output"
    " exit_code:bigint searches:bigint result output_size:bigint decoded",
    "usage": f"{PLACE} block:bigint response_key api_id has_request_id:bool kind model input_tokens:bigint"
    " output_tokens:bigint cache_write_tokens:bigint cache_write_1h_tokens:bigint cache_read_tokens:bigint"
    " web_searches:bigint speed geo service_tier stop_reason reported_cost_usd:double raw",
    "events": f"{SOURCE} line:bigint session_id ts kind value decoded",
    "occurrences": f"{SOURCE} line:bigint session_id thing parent ts",
    "issues": f"{SOURCE} line:bigint kind detail",
}


class Rows:
    def __init__(self) -> None:
        self.messages: list[Row] = []
        self.calls: list[Row] = []
        self.results: list[Row] = []
        self.usage: list[Row] = []
        self.events: list[Row] = []
        self.occurrences: list[Row] = []
        self.issues: list[Row] = []

    def take(self) -> dict[str, Any]:
        """The rows so far, packed, leaving none behind."""
        tables = {}
        held: Counter[tuple[str, int]] = Counter()
        for table, described in COLUMNS.items():
            if rows := getattr(self, table):
                columns = {
                    name: kind or "varchar" for name, _, kind in (one.partition(":") for one in described.split())
                }
                tables[table] = packed(columns, rows)
                if "session_id" in columns:
                    held.update(map(itemgetter(list(columns).index("session_id"), 0), rows))
                rows.clear()
        if held:
            columns = {"session_id": "varchar", "source_id": "bigint", "row_count": "bigint"}
            tables["session_sources"] = packed(columns, [(*place, count) for place, count in held.items()])
        return tables
