"""Answers of bounded size and time, as JSON text."""

import functools
import threading
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, ParamSpec

import anyio
import duckdb
from mcp.server.mcpserver.exceptions import ToolError

from etl import memory
from etl.errors import EtlError
from etl.text import to_json

MOST_BYTES = 24_000  # Claude Code warns at 10,000 tokens.
LONGEST_VALUE = 2000
QUERY_SECONDS = 10
CALL_SECONDS = 45

Arguments = ParamSpec("Arguments")

# A file's lock belongs to the whole process, so a thread that closed the store would release the lock of a thread that
# is writing.
_ONE_AT_A_TIME = threading.Lock()


def bounded(
    tool: Callable[Arguments, str], wait: Callable[[], None] = lambda: None
) -> Callable[Arguments, Awaitable[str]]:
    """Run a tool off the event loop, give up on it in time, and pass on the errors that an agent can act on.

    It calls `wait` first, while other tools still answer.
    """

    @functools.wraps(tool)
    async def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> str:
        def work() -> str:
            wait()
            with _ONE_AT_A_TIME:
                return tool(*arguments, **options)

        try:
            with anyio.move_on_after(CALL_SECONDS):
                return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)
        except (EtlError, duckdb.Error, OSError, MemoryError) as error:
            raise ToolError(str(memory.shortage() if memory.is_shortage(error) else error)[:LONGEST_VALUE]) from error
        raise ToolError(f"No answer within {CALL_SECONDS} s; a run may hold the store. A write may yet take effect.")

    return call


def listed(rows: Sequence[Any], limit: int, **more: Any) -> str:
    """The first rows that fit. `truncated` says that rows were left out, and a cut value ends in an ellipsis."""
    kept, size = [], len(to_json(more))
    for row in rows[:limit]:
        short = _shortened(row)
        size += len(to_json(short).encode()) + 1
        if size > MOST_BYTES:
            break
        kept.append(short)
    if rows and not kept:
        raise EtlError(f"One row alone is over the limit of {MOST_BYTES:,} bytes. Ask for fewer or shorter columns.")
    return to_json({**more, "rows": kept, "truncated": len(kept) < len(rows)})


def _shortened(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        value = value.model_dump()
    if isinstance(value, dict):
        return {name: _shortened(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_shortened, value[:50]), *(["…"] if len(value) > 50 else [])]
    return value[:LONGEST_VALUE] + "…" if isinstance(value, str) and len(value) > LONGEST_VALUE else value
