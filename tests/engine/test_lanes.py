import threading
from types import SimpleNamespace

import pytest

from etl.engine.graph import Node
from etl.engine.lanes import run_side_by_side


def node(name, *reads):
    return Node(name, "rule", "session", list(reads), {name: {}})


def test_a_node_runs_after_what_it_reads_and_beside_what_it_does_not():
    together, ran = threading.Barrier(2, timeout=30), []

    def run(con, one):
        if not one.reads:
            together.wait()
        ran.append(one.name)

    run_side_by_side([node("a"), node("b"), node("c", "a", "b"), node("d", "c")], ["one", "other"], run)
    assert (sorted(ran[:2]), ran[2:]) == (["a", "b"], ["c", "d"])


def test_a_failure_stops_the_other_lane_even_if_an_interrupt_is_lost():
    interrupts, stopped = threading.Semaphore(0), []

    def run(con, one):
        if one.name == "failing":
            raise ZeroDivisionError
        stopped.append(interrupts.acquire(timeout=30) and interrupts.acquire(timeout=30))

    cons = [SimpleNamespace(interrupt=interrupts.release)] * 2
    with pytest.raises(ZeroDivisionError):
        run_side_by_side([node("long"), node("failing"), node("later", "failing")], cons, run)
    assert stopped == [True]
