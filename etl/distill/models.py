"""Who answers: the `claude` program, or an OpenAI-compatible endpoint."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import orjson
from duckdb import DuckDBPyConnection

from etl.distill.requests import Request, unfenced
from etl.errors import EtlError, needs_extra
from etl.read.claude_code.printing import read_printed
from etl.sections import DistillSettings
from etl.store.reading import ask

_SECONDS = 600
_RETRIES = 6
_ANSWER_TOKENS = 1500
_LONGEST_ANSWER_TOKENS = 8000
_CLAUDE = "-p --output-format json --no-session-persistence --safe-mode --strict-mcp-config --disable-slash-commands"
# Without the first, "@name" in a prompt has the client read that file and send it.
_CLAUDE_ENVIRONMENT = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": str(_RETRIES)}


class Reply(NamedTuple):
    """The outcome of one call. With a `problem` there is no answer, and if it `is_fatal` the next call would fail too.

    Without a `cost_usd`, as after a timeout, the call's estimated cost is counted.
    """

    model: str
    answer: Any = None
    cost_usd: float | None = None
    problem: str | None = None
    is_fatal: bool = False


def tokens(request: Request) -> int:
    """An estimate of a request's input tokens, at 3.5 bytes each."""
    return len(orjson.dumps(request.as_line())) * 2 // 7


@dataclass
class Model:
    """`rates` are dollars for a million tokens of input and of output, if they are known."""

    name: str
    base_url: str | None
    api_key_variable: str
    rates: tuple[float, float] | None = None

    @classmethod
    def of(cls, con: DuckDBPyConnection, settings: DistillSettings) -> "Model":
        if settings.base_url and not settings.model:
            raise EtlError("an endpoint needs the name of its model: give --model, or set it under [distill]")
        model = cls(settings.model or "haiku", settings.base_url, settings.api_key_variable)
        listed = ask(con, "distill/rates", model=model.name.lower(), is_alias=not model.base_url)
        if listed:
            model.rates = listed[0]["input"], listed[0]["output"]
        elif model.host.rpartition(":")[0] in ("localhost", "127.0.0.1", "::1"):
            model.rates = 0, 0
        return model

    @property
    def host(self) -> str:
        """The endpoint's host and port, without the rest of its address, which may hold a key."""
        try:
            parts = urlsplit(self.base_url or "")
            if self.base_url and not (parts.hostname and parts.scheme in ("http", "https")):
                raise ValueError
            return f"{parts.hostname}:{parts.port or (443 if parts.scheme == 'https' else 80)}"
        except ValueError as error:
            raise EtlError("write the endpoint's address like http://localhost:11434/v1") from error

    @property
    def destination(self) -> str:
        return f"{self.name} at {self.host}" if self.base_url else f"{self.name}, through the `claude` program"

    def price(self, input_tokens: int, output_tokens: int = _ANSWER_TOKENS) -> float | None:
        return None if self.rates is None else (input_tokens * self.rates[0] + output_tokens * self.rates[1]) / 1e6

    def check(self) -> None:
        """Fail before anything is asked or sent."""
        if not self.base_url and not shutil.which("claude"):
            raise EtlError(
                "`claude` is not on PATH; install Claude Code, name an endpoint with --base-url and --model,"
                " or use --export and --import"
            )
        if self.base_url and self.rates is None:
            raise EtlError(
                f'no price is known for {self.name}, so no budget could hold. Add `"{self.name}" = {{ input = IN,'
                " output = OUT }` under [prices.models] in the config file, in dollars per million tokens"
            )

    def ask(self, request: Request) -> Reply:
        return self._ask_endpoint(request.as_line()) if self.base_url else self._ask_claude(request.as_line())

    def _ask_claude(self, line: dict[str, Any]) -> Reply:
        command = [shutil.which("claude") or "claude", *_CLAUDE.split(), "--tools", "", "--max-turns", "3"]
        command += ["--model", self.name, "--json-schema", orjson.dumps(line["schema"]).decode()]
        try:
            # The client tells the model its working directory, and reads that folder's settings.
            with tempfile.TemporaryDirectory() as folder:
                done = subprocess.run(
                    [*command, "--system-prompt", line["system"]],
                    input=line["prompt"].encode(),
                    capture_output=True,
                    cwd=folder,
                    env=os.environ | _CLAUDE_ENVIRONMENT,
                    timeout=_SECONDS,
                )
        except subprocess.TimeoutExpired:
            return Reply(self.name, problem=f"`claude` gave no answer in {_SECONDS} seconds", is_fatal=True)
        except OSError as error:
            return Reply(self.name, None, 0, f"`claude` cannot be started: {error.strerror}", is_fatal=True)
        if not (printed := read_printed(done.stdout)):
            said = (done.stderr or done.stdout).decode(errors="replace").strip()[-300:]
            return Reply(self.name, None, 0, f"`claude` exited with {done.returncode}: {said}", is_fatal=True)
        reply = Reply(printed.model or self.name, printed.answer, printed.cost_usd)
        if printed.answer is not None:
            return reply
        is_fatal = printed.is_api_error and printed.status not in (400, 413)
        advice = "; run `claude` and log in" * (is_fatal and printed.status in (None, 401, 403))
        said = (printed.error or "it wrote prose")[:300]
        cost = (reply.cost_usd or 0) if printed.is_api_error else reply.cost_usd
        return Reply(reply.model, None, cost, f"`claude` gave no answer: {said}{advice}", is_fatal)

    def _ask_endpoint(self, line: dict[str, Any]) -> Reply:
        try:
            import openai
        except ImportError as error:
            raise EtlError(f"An endpoint {needs_extra('openai')}") from error

        key = os.environ.get(self.api_key_variable)
        try:
            with openai.OpenAI(base_url=self.base_url, api_key=key or "none", max_retries=_RETRIES) as client:
                done = client.chat.completions.create(
                    model=self.name,
                    messages=[
                        {"role": "system", "content": line["system"]},
                        {"role": "user", "content": line["prompt"]},
                    ],
                    response_format={
                        "type": "json_schema",
                        "json_schema": {"name": line["kind"], "schema": line["schema"], "strict": True},
                    },
                    max_completion_tokens=_LONGEST_ANSWER_TOKENS,
                    timeout=_SECONDS,
                )
            text, ending, usage = done.choices[0].message.content or "", done.choices[0].finish_reason, done.usage
        except openai.OpenAIError as error:
            status, said = getattr(error, "status_code", None), str(error).replace(key or "\0", "[key]")[:300]
            advice = f"; put its key in {self.api_key_variable}" * (status in (401, 403))
            paid = None if isinstance(error, openai.APITimeoutError) else 0
            return Reply(self.name, None, paid, f"{self.host} gave no answer: {said}{advice}", status not in (400, 413))
        except (AttributeError, LookupError, TypeError, ValueError):  # The client does not validate what it gets.
            return Reply(self.name, None, 0, f"{self.host} sent no chat completion; check the address", is_fatal=True)
        is_counted = usage and usage.prompt_tokens and usage.completion_tokens
        cost = self.price(usage.prompt_tokens, usage.completion_tokens) if usage and is_counted else None
        try:
            return Reply(self.name, unfenced(str(text)), cost)
        except orjson.JSONDecodeError:
            return Reply(self.name, None, cost, f"the answer is not JSON, and ended with: {ending}")
