"""The rows that the reader emits: the archive's tables, less what the store adds."""

from collections import Counter
from operator import itemgetter
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa

Row = tuple[Any, ...]

SOURCE = "source_id:int generation:int"
PLACE = f"{SOURCE} line:int session_id thread is_nested:bool ts clock cwd branch version entrypoint"
COLUMNS = {
    "messages": f"{PLACE} block:int message_id likeness:int author kind text action_id question flags",
    "calls": f"{PLACE} block:int action_id tool kind input path response_key decoded",
    "results": f"{SOURCE} line:int session_id is_nested:bool ts action_id standing:int outcome output exit_code:int"
    " searches:int result output_size:int decoded",
    "usage": f"{PLACE} block:int response_key api_id has_request_id:bool kind model input_tokens:int output_tokens:int"
    " cache_write_tokens:int cache_write_1h_tokens:int cache_read_tokens:int web_searches:int speed geo service_tier"
    " stop_reason reported_cost_usd:float raw",
    "events": f"{SOURCE} line:int session_id ts kind value decoded",
    "occurrences": f"{SOURCE} line:int session_id thing parent ts",
    "issues": f"{SOURCE} line:int kind detail",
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

    def take(self) -> dict[str, "pa.Table"]:
        """The rows so far as Arrow tables, leaving none behind."""
        import pyarrow as pa

        types = {"": pa.string(), "int": pa.int64(), "bool": pa.bool_(), "float": pa.float64()}
        tables = {}
        held: Counter[tuple[str, int]] = Counter()
        for table, described in COLUMNS.items():
            if rows := getattr(self, table):
                fields = [column.partition(":") for column in described.split()]
                shape = pa.struct([(name, types[kind]) for name, _, kind in fields])
                tables[table] = pa.Table.from_struct_array(pa.array(rows, shape, from_pandas=False))
                if "session_id" in shape.names:
                    held.update(map(itemgetter(shape.names.index("session_id"), 0), rows))
                rows.clear()
        if held:
            columns = [*zip(*held, strict=True), list(held.values())]
            tables["session_sources"] = pa.table(columns, names=["session_id", "source_id", "row_count"])
        return tables
