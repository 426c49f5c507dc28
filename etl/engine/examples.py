"""A rule's `fires` and `silent` examples, as the transcript records that they stand for."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from datetime import timedelta
from hashlib import sha1
from typing import Any, Self

from duckdb import DuckDBPyConnection
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from etl.config import describe_invalid
from etl.errors import EtlError
from etl.read.claude_code.examples import CWD, START, transcript
from etl.read.repository.lines import line_hashes
from etl.store import bulk
from etl.store.repositories import Checkout

Record = dict[str, Any]


class GitCommit(BaseModel):
    """A commit of one file in the example's repository, a minute after its sessions began."""

    model_config = ConfigDict(extra="forbid", strict=True)

    path: str
    added: str = ""
    removed: str = ""
    subject: str = "Change a file"
    body: str = ""


class Step(BaseModel):
    """In this order: a new session, a prompt, a call with its result, the agent's words, an interruption, a record."""

    model_config = ConfigDict(extra="forbid", strict=True)

    new_session: bool = False
    prompt: str | None = None
    bash: str | None = None
    read: str | None = None
    edit: str | None = None
    write: str | None = None
    tool: str | None = None
    input: dict[str, Any] = {}
    output: str | None = None
    error: str | None = None
    denied: str | None = None
    pending: bool = False
    tool_result: dict[str, Any] | None = None
    says: str | None = None
    interrupt: bool = False
    record: dict[str, Any] | None = None
    git_commit: GitCommit | None = None

    @model_validator(mode="after")
    def _is_one_call(self) -> Self:
        given = self.model_fields_set
        calls, results = (
            given & {"bash", "read", "edit", "write", "tool"},
            given & {"output", "error", "denied", "pending"},
        )
        if len(calls) > 1 or len(results) > 1:
            clash = " and ".join(sorted(calls if len(calls) > 1 else results))
            raise ValueError(f"{clash} cannot share a step; use steps = [...], or expect = {{...}} for an argument")
        if not calls and (results or given & {"input", "tool_result"}):
            raise ValueError("a result needs a call: bash, read, edit, write or tool")
        return self


class _Script(BaseModel):
    model_config = ConfigDict(strict=True)

    steps: list[Step]
    expect: dict[str, Any] = {}


@dataclass(frozen=True)
class Example:
    steps: list[Step]
    expected: dict[str, Any]

    @classmethod
    def of(cls, written: Mapping[str, Any]) -> Example:
        step = {key: value for key, value in written.items() if key in Step.model_fields}
        if "steps" in written and step:
            raise EtlError(f'"{next(iter(step))}" belongs in a step, or in expect = {{...}} if it is an argument')
        if not step and not written.get("steps"):
            raise EtlError("it has no step; give it a prompt, bash, says, tool or steps")
        try:
            script = _Script.model_validate({"steps": [step], **written})
        except ValidationError as error:
            raise EtlError(describe_invalid(error)) from error
        named = {key: value for key, value in written.items() if key not in (*step, *_Script.model_fields)}
        return cls(script.steps, named | script.expect)

    def records(self, name: str) -> list[Record]:
        """Sessions of its own, called NAME.0 and so on."""
        starts = [index for index, step in enumerate(self.steps) if step.new_session or not index]
        parts = (self.steps[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))
        return [record for number, steps in enumerate(parts) for record in self._session(f"{name}.{number}", steps)]

    @property
    def commits(self) -> list[GitCommit]:
        return [step.git_commit for step in self.steps if step.git_commit]

    @staticmethod
    def _session(session: str, steps: list[Step]) -> list[Record]:
        """It opens with a prompt, so that every step is in a task."""
        steps = steps if steps[0].prompt is not None else [Step(prompt="Go ahead."), *steps]
        return transcript(session, [step.model_dump() for step in steps])


def load_commits(con: DuckDBPyConnection, commits: list[GitCommit]) -> None:
    if not commits:
        return
    moment = START + timedelta(minutes=1)
    bulk.insert(con, "archived.repositories", [astuple(Checkout("example", CWD, CWD))])
    for number, commit in enumerate(commits):
        hash_ = sha1(b"%d" % number).hexdigest()
        con.execute(
            "insert into archived.repo_commits (hash, parents, authored_at, committed_at, author, is_bot, subject,"
            " body, tickets, is_partial) values ($1, [md5($1)], $2, $2, 'Dev', false, $3, $4, [], false)",
            [hash_, moment, commit.subject, commit.body],
        )
        con.execute("insert into archived.repo_standings values ('example', $1, $1, true)", [hash_])
        lines = line_hashes(commit.added), line_hashes(commit.removed)
        bulk.insert(con, "archived.repo_changes", [(hash_, commit.path, None, "modified", *lines, [])])
