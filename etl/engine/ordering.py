"""The order of a graph's parts, and the cycles that leave it none."""

from collections.abc import Collection, Iterator, Mapping
from graphlib import TopologicalSorter

from etl.engine.graph import Graph, Node


def cycle_through(start: str, reads: Mapping[str, Collection[str]]) -> str:
    """The shortest way from a relation back to itself, in words."""
    ways = [[start]]
    for way in ways:
        for name in sorted(reads.get(way[-1], ())):
            if name == start:
                return " reads ".join(f'"{one}"' for one in (*way, start))
            if all(known[-1] != name for known in ways):
                ways.append([*way, name])
    return ""


def with_steps(graph: Graph, steps: list[Node]) -> Iterator[Node]:
    """The graph's nodes and the steps. What reads a step's tables comes after it, unless the step needs it first."""
    nodes = {node.name: node for node in (*graph.nodes, *steps)}
    before = {
        name: {graph.maker[read].name for read in node.reads if read in graph.maker} for name, node in nodes.items()
    }
    readers = {name: graph.inputs(node) for name, node in nodes.items() if node.scope in ("project", "whole")}
    for step in steps:
        for name in (name for name, inputs in readers.items() if name != step.name and inputs & step.makes.keys()):
            if not _reaches(step.name, name, before):
                before[name].add(step.name)
    return (
        nodes[name] for name in TopologicalSorter({name: sorted(own) for name, own in before.items()}).static_order()
    )


def _reaches(start: str, end: str, before: Mapping[str, Collection[str]]) -> bool:
    seen, waiting = {start}, [start]
    while waiting:
        fresh = set(before[waiting.pop()]) - seen
        seen |= fresh
        waiting += fresh
    return end in seen
