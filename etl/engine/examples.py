"""A rule's `fires` and `silent` examples, as the transcript records that they stand for."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from etl.config import describe_invalid
from etl.errors import EtlError

CWD = "/work/app"

_START = datetime(2026, 1, 5, 9)
_DENIAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."

Record = dict[str, Any]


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

    def call(self) -> tuple[str, Record] | None:
        for tool, value, fields in (
            ("Bash", self.bash, {"command": self.bash}),
            ("Read", self.read, {"file_path": self.read}),
            ("Edit", self.edit, {"file_path": self.edit, "old_string": "old", "new_string": "new"}),
            ("Write", self.write, {"file_path": self.write, "content": "new"}),
            (self.tool or "", self.tool, {}),
        ):
            if value is not None:
                return tool, fields | self.input
        return None

    def result(self, action: str) -> Record:
        text, details = self.output or "", self.tool_result
        if self.denied is not None:
            text = f"{_DENIAL} To tell you how to proceed, the user said:\n{self.denied}" if self.denied else _DENIAL
        elif self.error is not None:
            text = (
                self.error if self.bash is None or self.error.startswith("Exit code") else f"Exit code 1\n{self.error}"
            )
        elif self.write is not None and self.output is None and details is None:
            text, details = f"File created successfully at: {self.write}", {"type": "create"}
        is_error = self.denied is not None or self.error is not None
        record = _user([{"type": "tool_result", "tool_use_id": action, "content": text, "is_error": is_error}])
        return record if details is None else record | {"toolUseResult": details}

    def records(self, name: str) -> Iterator[Record]:
        if self.prompt is not None:
            yield _user(self.prompt)
        if call := self.call():
            yield _agent(
                f"msg_{name}_call", {"type": "tool_use", "id": f"toolu_{name}", "name": call[0], "input": call[1]}
            )
            if not self.pending:
                yield self.result(f"toolu_{name}")
        if self.says is not None:
            yield _agent(f"msg_{name}_text", {"type": "text", "text": self.says})
        if self.interrupt:
            yield _user([{"type": "text", "text": "[Request interrupted by user]"}])
        if self.record is not None:
            yield self.record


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

    @staticmethod
    def _session(session: str, steps: list[Step]) -> list[Record]:
        """It opens with a prompt, so that every step is in a task."""
        steps = steps if steps[0].prompt is not None else [Step(prompt="Go ahead."), *steps]
        played = [record for index, step in enumerate(steps) for record in step.records(f"{session}_{index}")]
        records = [
            {
                "uuid": f"{session}_{index}",
                "parentUuid": f"{session}_{index - 1}" if index else None,
                "timestamp": f"{(_START + timedelta(seconds=index)).isoformat()}Z",
                "cwd": CWD,
                "gitBranch": "main",
                **record,
                "sessionId": session,
            }
            for index, record in enumerate(played)
        ]
        # TOML has dates, which no transcript does.
        return list(json.loads(json.dumps(records, default=str)))


def _user(content: str | list[Record]) -> Record:
    return {"type": "user", "message": {"role": "user", "content": content}}


def _agent(response: str, block: Record) -> Record:
    return {"type": "assistant", "message": {"id": response, "role": "assistant", "content": [block]}}
