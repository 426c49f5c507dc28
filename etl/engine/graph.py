"""The compiled graph. It is plain data, so that a run loads it from the store without a parser or pydantic."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import orjson

from etl.datalog.evaluate import Stage
from etl.declarations import Declaration
from etl.errors import EtlError

Kind = Literal["parser", "rule", "query", "predicate", "step"]
Scope = Literal["view", "archive", "session", "project", "whole"]
Columns = dict[str, str]

WIDTHS: dict[Scope, int] = {"archive": 0, "session": 0, "project": 1, "whole": 2}


@dataclass
class Node:
    """A parser, a rule, a query, the view that joins a predicate's rules, or a step that writes beside the graph.

    `scope` says what is run again after a change: the changed sessions, their projects, or all. A "view" keeps no rows,
    and "archive" is a view of the archive from which sessions can be copied one by one.
    """

    name: str
    kind: Kind
    scope: Scope
    reads: list[str]
    makes: dict[str, Columns]  # A rule's table is called "PREDICATE by RULE". A view has no columns here.
    sql: str = ""
    stage: Stage | None = None
    function: str = ""
    witness: str = ""
    settings: list[str] = field(default_factory=list)
    origins: list[str] = field(default_factory=list)  # The parts of users' packs to leave out if it fails.
    # It is skipped unless, in one of these lists, every relation has rows.
    needs: list[list[str]] = field(default_factory=lambda: [[]])
    version: str = ""  # It covers the node's definition, and the versions of what it reads.

    @property
    def is_kept(self) -> bool:
        return self.scope not in ("view", "archive") and self.kind != "step"


@dataclass(frozen=True)
class Rule:
    """`predicates` are its heads, and `datalog` is empty for a rule in SQL."""

    name: str
    about: str
    confidence: float
    tier: str
    datalog: str
    file: str
    line: int
    predicates: list[str]
    scope: Scope


class NodeError(EtlError):
    """A node failed while it ran. Its arguments are the message and the node's `origins`."""

    def __str__(self) -> str:
        return str(self.args[0])


@dataclass
class Graph:
    """`nodes` come after what they read. `basis` is the version of what chooses the archive's rows.

    `tables` are the users' additions to the word tables. `faults` says why each origin was left out.
    """

    basis: str = ""
    nodes: list[Node] = field(default_factory=list)
    declarations: dict[str, Declaration] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def maker(self) -> dict[str, Node]:
        return {name: node for node in self.nodes if node.kind != "step" for name in node.makes}

    @property
    def predicates(self) -> dict[str, Declaration]:
        return {name: declared for name, declared in self.declarations.items() if declared.kind == "predicate"}

    @property
    def reads_project_by_session(self) -> bool:
        """Whether a session's own rows may change when nothing but its project does."""
        return any(
            node.scope == "session"
            and "derived.sessions" in self.inputs(node)
            and re.search(r"\bproject\b", str(node.stage))
            for node in self.nodes
        )

    @property
    def left_out(self) -> list[str]:
        return [f"left out {origin}: {reason}" for origin, reason in self.faults.items()]

    def below(self, names: Iterable[str], through: tuple[Scope, ...] = ("view",)) -> list[str]:
        """These relations and all that the views among them read, each after what it reads."""
        found: dict[str, None] = {}

        def visit(name: str) -> None:
            if name not in found:
                if (node := self.maker.get(name)) and node.scope in through:
                    for read in node.reads:
                        visit(read)
                found[name] = None

        for name in names:
            visit(name)
        return list(found)

    def inputs(self, node: Node) -> set[str]:
        """All the relations on which a node's rows depend, down to tables."""
        return set(self.below(node.reads, ("view", "archive")))

    def derivations(self, predicate: str, columns: str = "*") -> str:
        """SQL for what each rule derives of a predicate. Unlike in its view, a fact may stand in several rows."""
        tables = [f'select {columns} from derived."{table}"' for table in self.maker[predicate].reads]
        return f"({' union all by name '.join(tables)})" if tables else f'main."{predicate}"'

    def to_json(self) -> str:
        return orjson.dumps({name: getattr(self, name) for name in self.__dataclass_fields__}, str).decode()

    @classmethod
    def from_json(cls, text: str) -> "Graph":
        graph = cls(**(data := orjson.loads(text)))
        graph.nodes = [Node(**{**node, "stage": node["stage"] and Stage(**node["stage"])}) for node in data["nodes"]]
        graph.declarations = {name: Declaration(**fields) for name, fields in data["declarations"].items()}
        graph.rules = [Rule(**fields) for fields in data["rules"]]
        return graph
