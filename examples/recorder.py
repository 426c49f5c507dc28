"""Writes an invented session the way Claude Code records a real one."""

import json
import random
import re
import string
import uuid
from datetime import datetime, timedelta
from pathlib import Path
from textwrap import dedent
from typing import Any

VERSION = "2.1.358"
REFUSAL = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, "
    "the new_string was NOT written to the file). To tell you how to proceed, the user said:\n"
)


def block(text: str) -> str:
    return dedent(text).strip("\n")


class Session:
    """Ids, pauses and token counts are drawn from a seed, so the same story always gives the same bytes."""

    def __init__(self, title: str, cwd: str, start: str, model: str, branch: str = "main") -> None:
        self.chance = random.Random(title)
        self.title, self.cwd, self.model, self.branch = title, cwd, model, branch
        self.now = datetime.fromisoformat(start)
        self.id = self._uuid()
        self.agent: dict[str, str] = {}
        self.subagents: list[Session] = []
        self.records: list[dict[str, Any]] = []
        self.parent: str | None = None
        self.cached = self.expired = 0

    def prompt(self, text: str) -> None:
        self.now += timedelta(minutes=self._between(1, 6))
        message = {"role": "user", "content": block(text)}
        self._record("user", message=message, **({} if self.agent else {"origin": {"kind": "human"}}))

    def leave(self, hours: int) -> None:
        """A break that outlasts the prompt cache, so that the next response writes it anew."""
        self.now += timedelta(hours=hours)
        self.cached, self.expired = 0, self.cached

    def say(self, text: str) -> None:
        self._respond({"type": "text", "text": block(text)}, "end_turn")

    def bash(self, command: str, output: str = "", code: int = 0, **details: Any) -> None:
        output = block(output)
        if code:
            self._fail("Bash", {"command": command}, f"Exit code {code}\n{output}")
        else:
            self._tool("Bash", {"command": command}, output, stdout=output, stderr="", interrupted=False, **details)

    def refused(self, command: str, reason: str) -> None:
        self._fail("Bash", {"command": command}, REFUSAL + reason)

    def read(self, name: str, content: str) -> None:
        numbered = "\n".join(f"{n}\t{line}" for n, line in enumerate(block(content).splitlines(), 1))
        self._tool("Read", {"file_path": f"{self.cwd}/{name}"}, numbered, type="text")

    def write(self, name: str, content: str) -> None:
        path = f"{self.cwd}/{name}"
        given = {"file_path": path, "content": block(content) + "\n"}
        self._tool("Write", given, f"File created successfully at: {path}", type="create", filePath=path)

    def edit(self, name: str, old: str, new: str) -> None:
        path = f"{self.cwd}/{name}"
        given = {"file_path": path, "old_string": old, "new_string": new}
        self._tool("Edit", given, f"The file {path} has been updated successfully.", filePath=path, userModified=False)

    def commit(self, subject: str, body: str = "", files: int = 1) -> None:
        sha = f"{self._between(16**6, 16**7 - 1):x}"
        message = f"\"$(cat <<'EOF'\n{subject}\n\n{body}\nEOF\n)\"" if body else f'"{subject}"'
        output = f"[{self.branch} {sha}] {subject}\n {files} file{'s' * (files > 1)} changed"
        operation = {"commit": {"sha": sha, "kind": "committed", "branch": self.branch}}
        self.bash(f"git add -A && git commit -m {message}", output, gitOperation=operation)

    def push(self, repository: str) -> None:
        old, new = (f"{self._between(16**6, 16**7 - 1):x}" for _ in range(2))
        output = f"To github.com:{repository}.git\n   {old}..{new}  {self.branch} -> {self.branch}"
        self.bash("git push", output, gitOperation={"push": {"branch": self.branch}})

    def pull_request(self, title: str, body: str, repository: str, number: int) -> None:
        url = f"https://github.com/{repository}/pull/{number}"
        operation = {"pr": {"number": number, "url": url, "action": "created"}}
        self.bash(f'gh pr create --title "{title}" --body "{body}"', url, gitOperation=operation)
        link = {"prNumber": number, "prUrl": url, "prRepository": repository, "timestamp": self._timestamp()}
        self.records.append({"type": "pr-link", "sessionId": self.id, **link})

    def ask(self, question: str, options: dict[str, str], answer: str) -> None:
        choices = [{"label": label, "description": about} for label, about in options.items()]
        questions = [{"question": question, "header": "Choice", "options": choices, "multiSelect": False}]
        output = f'User has answered your questions: "{question}"="{answer}". You can now continue.'
        self._tool("AskUserQuestion", {"questions": questions}, output, questions=questions, answers={question: answer})

    def approved_plan(self, plan: str) -> None:
        output = "User has approved your plan. You can now start coding."
        self._tool("ExitPlanMode", {"plan": block(plan)}, output, plan=block(plan), isAgent=False)

    def delegate(self, description: str, prompt: str, model: str) -> "Session":
        """Start a subagent; `collect` records its report."""
        call = self._call("Agent", {"description": description, "subagent_type": "Explore", "prompt": prompt})
        subagent = Session(description, self.cwd, self.now.isoformat(), model, self.branch)
        subagent.id = self.id
        subagent.agent = {"agentType": "Explore", "description": description, "toolUseId": call}
        subagent.prompt(prompt)
        self.subagents.append(subagent)
        return subagent

    def collect(self, subagent: "Session", report: str) -> None:
        subagent.say(report)
        self.now = subagent.now
        self._result(subagent.agent["toolUseId"], block(report), {"status": "completed", "agentId": subagent.agent_id})

    @property
    def agent_id(self) -> str:
        return "a" + self.agent["toolUseId"].encode().hex()[-16:]

    def save(self, projects: Path) -> None:
        folder = projects / re.sub(r"[^A-Za-z0-9]", "-", self.cwd)
        title = {"type": "ai-title", "aiTitle": self.title, "sessionId": self.id}
        _write_lines(folder / f"{self.id}.jsonl", [*self.records, title])
        for subagent in self.subagents:
            stem = folder / self.id / "subagents" / f"agent-{subagent.agent_id}"
            _write_lines(stem.with_suffix(".jsonl"), subagent.records)
            _write_lines(stem.with_suffix(".meta.json"), [subagent.agent])

    def _between(self, low: int, high: int) -> int:
        # Only random() is promised to give the same numbers in every Python version.
        return low + int(self.chance.random() * (high - low + 1))

    def _uuid(self) -> str:
        return str(uuid.UUID(bytes=bytes(self._between(0, 255) for _ in range(16)), version=4))

    def _api_id(self, prefix: str) -> str:
        alphabet = string.ascii_letters + string.digits
        return f"{prefix}_01" + "".join(alphabet[self._between(0, 61)] for _ in range(22))

    def _timestamp(self) -> str:
        return self.now.isoformat(timespec="milliseconds") + "Z"

    def _record(self, type: str, **fields: Any) -> None:
        self.now += timedelta(milliseconds=self._between(2_000, 70_000))
        thread = {"isSidechain": True, "agentId": self.agent_id} if self.agent else {"isSidechain": False}
        record = {"parentUuid": self.parent, **thread, "type": type, **fields}
        self.parent = self._uuid()
        record |= {"uuid": self.parent, "timestamp": self._timestamp(), "userType": "external", "entrypoint": "cli"}
        self.records.append(
            record | {"cwd": self.cwd, "sessionId": self.id, "version": VERSION, "gitBranch": self.branch}
        )

    def _respond(self, content: dict[str, Any], stop_reason: str) -> None:
        is_first = not self.cached + self.expired
        written = self.expired + (self._between(18_000, 26_000) if is_first else self._between(900, 7_000))
        usage = {
            "input_tokens": self._between(2, 12),
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": self.cached,
            "output_tokens": len(json.dumps(content)) // 3 + self._between(60, 1_200),
            "service_tier": "standard",
            "cache_creation": {"ephemeral_1h_input_tokens": written, "ephemeral_5m_input_tokens": 0},
        }
        self.cached, self.expired = self.cached + written, 0
        message = {"id": self._api_id("msg"), "type": "message", "role": "assistant", "content": [content]}
        message |= {"model": self.model, "usage": usage, "stop_reason": stop_reason}
        self._record("assistant", message=message, requestId=self._api_id("req"))

    def _call(self, tool: str, given: dict[str, Any]) -> str:
        call = self._api_id("toolu")
        self._respond({"type": "tool_use", "name": tool, "input": given, "id": call}, "tool_use")
        return call

    def _result(self, call: str, output: str, details: dict[str, Any] | str) -> None:
        result = {"tool_use_id": call, "type": "tool_result", "content": output, "is_error": isinstance(details, str)}
        self._record("user", message={"role": "user", "content": [result]}, toolUseResult=details)

    def _tool(self, tool: str, given: dict[str, Any], output: str, **details: Any) -> None:
        self._result(self._call(tool, given), output, details)

    def _fail(self, tool: str, given: dict[str, Any], output: str) -> None:
        self._result(self._call(tool, given), output, f"Error: {output}")


def _write_lines(path: Path, records: list[Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n" for record in records)
    path.write_bytes("".join(lines).encode())
