"""Which files are Claude Code's, and the way in to reading them."""

import os
from typing import Any

import orjson

from etl.read.claude_code import decoding
from etl.read.claude_code.records import PASSED_OVER, READERS, read_record
from etl.read.claude_code.sink import ClaudeSink
from etl.read.values import object_of, text_of


class Reader(ClaudeSink):
    read = read_record
    decoded_call = staticmethod(decoding.call)
    decoded_result = staticmethod(decoding.result)
    decoded_event = staticmethod(decoding.event)
    summary_of = staticmethod(decoding.summary_of)

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        kind = text_of(record.get("type"))
        # Some clients copy the envelope, and put another maker's messages in it.
        if kind is None or "parts" in object_of(record.get("message")):
            return False
        if "sessionId" in record or "parentUuid" in record:
            return True
        if kind in ("user", "assistant"):
            return "message" in record
        # A plain word such as "system" is a type in many logs.
        is_marked = "-" in kind or not record.keys().isdisjoint(("session_id", "uuid", "leafUuid"))
        return is_marked and (kind in READERS or kind in PASSED_OVER)

    def finish(self) -> None:
        """agent-ID.meta.json says what a subagent was for, and in newer clients which call started it."""
        if not self.name.startswith("agent-") or not self.state.session:
            return
        try:
            with open(os.path.join(os.path.dirname(self.path), f"{self.name}.meta.json"), "rb") as file:
                meta = object_of(orjson.loads(file.read(1 << 20)))
        except (OSError, ValueError):
            return
        names = {"action_id": "toolUseId", "agent_type": "agentType", "description": "description"}
        self.session, self.ts = self.state.session, None
        values = {name: text_of(meta.get(key)) for name, key in names.items()}
        self.event("agent", {"thread": self.name.removeprefix("agent-"), **values})
