"""Running nodes on several connections at once, each after what it reads."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from duckdb import DuckDBPyConnection

from etl.engine.graph import Node


def run_side_by_side(
    nodes: Sequence[Node], cons: Sequence[DuckDBPyConnection], run: Callable[[DuckDBPyConnection, Node], None]
) -> None:
    """`nodes` are in an order in which they can run. Parsers share their caches, so only one runs at a time."""
    if len(cons) == 1:
        for node in nodes:
            run(cons[0], node)
        return
    waiting = sorted(nodes, key=lambda node: node.kind != "parser")
    unmade, idle = {name for node in nodes for name in node.makes}, list(cons)
    running: dict[Future[None], tuple[DuckDBPyConnection, Node]] = {}
    with ThreadPoolExecutor(len(cons)) as threads:
        try:
            while waiting or running:
                is_parsing = any(node.kind == "parser" for _, node in running.values())
                ready = (
                    at
                    for at, node in enumerate(waiting)
                    if unmade.isdisjoint(node.reads) and not (is_parsing and node.kind == "parser")
                )
                if idle and (at := next(ready, None)) is not None:
                    con, node = idle.pop(), waiting.pop(at)
                    running[threads.submit(run, con, node)] = con, node
                    continue
                for done in wait(running, return_when=FIRST_COMPLETED).done:
                    con, node = running.pop(done)
                    done.result()
                    idle.append(con)
                    unmade.difference_update(node.makes)
        finally:
            # An interrupt that falls between two statements is lost, so it is repeated.
            while unfinished := wait(running, timeout=0.01).not_done:
                for future in unfinished:
                    running[future][0].interrupt()
