"""Invented transcripts in Claude Code's format."""

import json
from datetime import datetime, timedelta

import etl


class Transcript:
    """Builds one session. Methods return the id of what they add; `extra` goes into the record's envelope."""

    def __init__(self, session="s1", cwd="/work/shop", start="2026-03-02T09:00:00", branch="main", agent=None):
        self.session, self.cwd, self.branch, self.agent = session, cwd, branch, agent
        self.model = "claude-sonnet-4-5"
        self.now = datetime.fromisoformat(start)
        self.records = []

    def next_id(self, prefix):
        return f"{prefix}_{self.session}_{self.agent or ''}{len(self.records) + 1}"

    def wait(self, **duration):
        self.now += timedelta(**duration)

    def record(self, type, **fields):
        self.wait(seconds=1)
        record = {
            "type": type,
            "uuid": self.next_id("u"),
            "parentUuid": self.records[-1].get("uuid") if self.records else None,
            "sessionId": self.session,
            "timestamp": self.now.isoformat(timespec="milliseconds") + "Z",
            "cwd": self.cwd,
            "gitBranch": self.branch,
            "version": "2.1.200",
            "isSidechain": self.agent is not None,
            **({"agentId": self.agent} if self.agent else {}),
            **fields,
        }
        self.records.append(record)
        return record["uuid"]

    def prompt(self, content, **extra):
        return self.record("user", message={"role": "user", "content": content}, **extra)

    def respond(self, blocks, usage=None, **extra):
        counts = {"input_tokens": 10, "output_tokens": 20, "cache_creation_input_tokens": 30}
        message = {
            "id": self.next_id("msg"),
            "role": "assistant",
            "model": self.model,
            "content": blocks,
            "stop_reason": "end_turn",
            "usage": counts | {"cache_read_input_tokens": 40} | (usage or {}),
        }
        return self.record("assistant", **{"message": message, "requestId": self.next_id("req"), **extra})

    def say(self, text, **extra):
        return self.respond([{"type": "text", "text": text}], **extra)

    def call(self, tool, input, **extra):
        action = self.next_id("toolu")
        self.respond([{"type": "tool_use", "id": action, "name": tool, "input": input}], **extra)
        return action

    def result(self, action, output="", error=False, details=None, **extra):
        block = {"type": "tool_result", "tool_use_id": action, "content": output, "is_error": error}
        self.prompt([block], **({} if details is None else {"toolUseResult": details}), **extra)

    def tool(self, tool, input, output="", error=False, details=None):
        action = self.call(tool, input)
        self.result(action, output, error, details)
        return action

    def bash(self, command, output="", error=False):
        return self.tool("Bash", {"command": command}, f"Exit code 1\n{output}" if error else output, error)

    def path(self, name):
        return name if name.startswith("/") else f"{self.cwd}/{name}"

    def read(self, name, content=""):
        return self.tool("Read", {"file_path": self.path(name)}, content)

    def edit(self, name, old, new, error=False):
        return self.tool("Edit", {"file_path": self.path(name), "old_string": old, "new_string": new}, "done", error)

    def write(self, name, content):
        input = {"file_path": self.path(name), "content": content}
        return self.tool("Write", input, f"File created successfully at: {self.path(name)}", details={"type": "create"})

    def reject(self, tool, input, feedback=""):
        said = f" To tell you how to proceed, the user said:\n{feedback}" if feedback else ""
        refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected."
        return self.tool(tool, input, refusal + said, error=True)

    def answer(self, question, answer):
        input = {"questions": [{"question": question, "options": [{"label": answer}]}]}
        output = f'User has answered your questions: "{question}"="{answer}".'
        return self.tool("AskUserQuestion", input, output, details=input | {"answers": {question: answer}})

    def text(self):
        return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in self.records)

    def save(self, folder):
        """Write the file where Claude Code would, under the projects folder, and return its path."""
        name = f"{self.session}/subagents/agent-{self.agent}" if self.agent else self.session
        path = folder / self.cwd.replace("/", "-") / f"{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text(), encoding="utf-8")
        return path


def store_of(folder, *sessions):
    """Add these sessions to the folder's store, and return its path."""
    for session in sessions:
        session.save(folder / "projects")
    etl.run([folder / "projects"], db=folder / "store" / "facts.duckdb")
    return folder / "store" / "facts.duckdb"
