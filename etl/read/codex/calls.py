"""Calls and their results.

Codex calls a tool directly, or runs a script that calls several. Each place where a tool is called is a site, and a
call is remembered with its `sites` until its output comes. A site is a dict, since states are saved as JSON:

- `actions`: what `TurnSink.begin` returned for it
- `command`: a hash of its shell command
- `is_computed`: the command is known only by running the script
- `part_of`: the first action of its script
- `polls`: the background process or script that it asks about
- `is_ended`: an event has already given its result
"""

import re
import shlex
from typing import Any
from urllib.parse import unquote

from etl.read.codex.outputs import SCRIPT, Ending, ending_of, script_endings, texts_of
from etl.read.codex.sink import UNIQUE_LENGTH, CodexSink
from etl.read.outputs import kept_output
from etl.read.sink import NOTIFIED, OWN_RESULT, POLLED
from etl.read.state import remember
from etl.read.turns import Fields, with_shell
from etl.read.values import clean, digest, json_of, object_of, objects_of, text_of

PATCH_COMMAND = re.compile(r"\s*(?:cd +(\S+) *&& *)?apply_?patch\b.{0,40}\s*\*\*\* Begin Patch")
SHELL = re.compile(r"(?i)(?:.*[/\\])?(?:(?:ba|z|da)?sh|powershell|pwsh)(?:\.exe)?")


def _id_of(site: Fields) -> str:
    return str(site["actions"][0][0])


def _kind_of(site: Fields) -> str:
    return str(site["actions"][0][1])


def read_call(sink: CodexSink, item: Fields) -> None:
    kind, call_id = item["type"], text_of(item.get("call_id")) or text_of(item.get("id")) or ""
    action_id = call_id if len(call_id) >= UNIQUE_LENGTH else sink.next_id()
    tool = text_of(item.get("name")) or kind.removesuffix("_call")
    if (space := text_of(item.get("namespace")) or "").startswith("mcp__"):
        tool = f"{space.rstrip('_')}__{tool.lstrip('_')}"
    given = next((item[key] for key in ("arguments", "input", "action") if key in item), None)
    if kind == "function_call" and type(given) is str:
        given = json_of(given) or given
    is_script = tool == "exec" and type(given) is str
    called = _script_calls(str(given)) if is_script else [(tool, given)]
    sites = [
        _begin(sink, f"{action_id}.{number}" if number else action_id, *one, action_id if number else None, is_script)
        for number, one in enumerate(called)
    ]
    if kind in ("web_search_call", "image_generation_call"):  # The server runs these, and no output follows.
        sink.end(sites[0]["actions"], "error" if item.get("status") == "failed" else "ok")
    else:
        remember(sink.state.calls, call_id, {"id": action_id, "sites": sites, "is_script": is_script})


def _script_calls(script: str) -> list[tuple[str, Any]]:
    from etl.read.codex.scripts import call_sites  # It brings tree-sitter.

    calls = [(tool, {"input": given} if type(given) is str else object_of(given)) for tool, given in call_sites(script)]
    if not calls:
        return [("exec", script)]
    if any(not given or None in given.values() for _, given in calls):
        calls[0] = (calls[0][0], calls[0][1] | {"script": script})
    return list(calls)


def _script_of(words: list[Any]) -> Fields:
    words = list(map(str, words))
    if len(words) >= 3 and SHELL.fullmatch(words[0]) and words[-2].lower() in ("-c", "-lc", "-command"):
        return {"shell": words[0], "command": words[-1]}
    return {"command": shlex.join(words)}


def _begin(sink: CodexSink, action_id: str, tool: str, given: Any, part_of: str | None, is_in_script: bool) -> Fields:
    given = given if type(given) is dict else {"input": given} if given else {}
    kind = sink.kind_of(tool)
    site: Fields = {}
    if kind == "shell":
        given = with_shell(given, sink.state.cwd)
        if type(given.get("command")) is list:
            given = given | _script_of(given["command"])
    command = sink.value_of(given, "command")
    is_computed = is_in_script and kind == "shell" and (not command or "${" in command)
    actions = sink.begin(action_id, tool, given, part_of, gives_way=is_computed)
    if kind == "shell":
        site |= {"command": digest(clean(command)), "is_computed": is_computed, "part_of": part_of}
        if found := PATCH_COMMAND.match(command):
            folder = (found[1] or "").strip("\"'") or sink.value_of(given, "folder")
            patch = {"input": command[found.end() :], "workdir": folder}
            if "*** " in command[found.end() :].partition("*** End Patch")[0]:
                actions += sink.begin(f"{action_id}.patch", "apply_patch", patch, part_of or action_id)
    elif tool in ("write_stdin", "wait"):
        site["polls"] = str(given.get("session_id", given.get("cell_id")))[:40]
    elif kind == "question":
        for asked in objects_of(given.get("questions")):
            remember(sink.state.held, f"{action_id} {digest(asked.get('id'))}", clean(str(asked.get("question"))))
    return site | {"actions": actions}


def read_output(sink: CodexSink, item: Fields) -> None:
    state = sink.state
    if not (call := state.calls.pop(str(item.get("call_id")), None)):
        return
    texts, site = texts_of(item.get("output")), call["sites"][0]
    header = SCRIPT.match(texts[0]) if texts else None
    if header and call["is_script"]:
        _end_script(sink, call, header, texts, OWN_RESULT)
        return
    ending = ending_of("\n".join(texts))
    if header and (script := state.cells.pop(site.get("polls"), None)):
        _end_script(sink, script, header, texts, POLLED)
    for site in call["sites"]:
        _end(sink, site, ending, OWN_RESULT)
    action_id, kind = _id_of(site), _kind_of(site)
    if kind == "agent" and (thread := text_of(object_of(json_of(ending.text)).get("agent_id"))):
        sink.event("agent", {"thread": thread, "action_id": action_id})
    elif kind == "question":
        for name, answer in object_of(object_of(json_of(ending.text)).get("answers")).items():
            question = state.held.pop(f"{action_id} {digest(name)}", None)
            sink.tell("human", "answer", "\n".join(map(str, answer["answers"])), action_id, question)


def _end(sink: CodexSink, site: Fields, ending: Ending, standing: int) -> None:
    state, action_id, kind = sink.state, _id_of(site), _kind_of(site)
    if process := site.get("polls"):
        # A poll of a running command gets the next piece of its output, and at last its exit status.
        if started := state.processes.get(process):
            key = _id_of(started)
            text = state.held.get(key, "") + ending.text
            if ending.exit_code is not None:
                sink.end(state.processes.pop(process)["actions"], "ok", text, ending.exit_code, POLLED)
                state.held.pop(key, None)
            elif ending.outcome in ("ok", "pending"):
                _hold(sink, key, text)
        sink.end(site["actions"], "ok" if ending.outcome == "pending" else ending.outcome, ending.text, None, standing)
        return
    if ending.process:
        remember(state.processes, ending.process, site)
        _hold(sink, action_id, ending.text)
    is_hidden = kind == "shell" and ending.outcome == "ok" and ending.exit_code is None
    if is_hidden:
        standing = NOTIFIED  # A later event may still give the status.
        remember(state.unheard, str(site["command"]), site)
    sink.end(site["actions"], ending.outcome, ending.text, ending.exit_code, standing, is_status_hidden=is_hidden)


def _hold(sink: CodexSink, action_id: str, text: str) -> None:
    remember(sink.state.held, action_id, clean(kept_output(text, "shell", "ok")))


def _end_script(sink: CodexSink, call: Fields, header: re.Match[str], texts: list[str], standing: int) -> None:
    """Share a script's output among its sites. `Script completed` says nothing of how its commands ended."""
    rest = texts[0][header.end() :]
    texts = [rest] * bool(rest) + texts[1:]
    sites, status = call["sites"], header[1]
    if header[2]:
        remember(sink.state.cells, header[2], call)
        _hold(sink, call["id"], "\n".join(filter(None, (sink.state.held.get(call["id"]), *texts))))
        return
    if earlier := sink.state.held.pop(call["id"], ""):
        texts.insert(0, earlier)
    if status == "completed":
        for site, ending in zip(sites, script_endings(texts, len(sites)), strict=True):
            if not site.get("is_ended"):
                _end(sink, site, ending, standing)
        return
    failure = ending_of(texts[-1]) if texts and status == "failed" else Ending("interrupted", "")
    left = [site for site in sites if not site.get("is_ended")]
    # Codex does not say which call failed, so the first that can raise this error is blamed. The others stay without a
    # result.
    wanted = ("edit", "new") if "apply_patch" in failure.text[:40] else ("shell",)
    blamed = [site for site in left if _kind_of(site) in wanted] or left
    is_own = failure.outcome != "error" or re.match(r"\w+ (?:verification )?failed", failure.text)
    for site in blamed[:1]:
        outcome = "error" if failure.outcome == "ok" else failure.outcome
        sink.end(site["actions"], outcome, failure.text, None, standing, is_cancelled=not is_own)


def _open_scripts(sink: CodexSink) -> list[Fields]:
    return [call for call in (*sink.state.calls.values(), *sink.state.cells.values()) if call["is_script"]]


def read_command_end(sink: CodexSink, event: Fields) -> None:
    """Read the event at a command's end.

    It says more than the output does when the command ran in a script, or outlasted its call.
    """
    state, call_id = sink.state, str(event.get("call_id") or event.get("id"))
    if event.get("source") == "unified_exec_interaction" or call_id in state.calls:
        return
    given = _script_of(event["command"]) if type(event.get("command")) is list else {"command": event.get("command")}
    if event.get("source") == "user_shell":
        sink.tell("human", "shell", given["command"])
        return
    site, standing = state.processes.pop(str(event.get("process_id")), None), POLLED
    mark = digest(clean(str(given["command"])))
    if site:
        state.held.pop(_id_of(site), None)
    else:
        scripts, standing = _open_scripts(sink), OWN_RESULT
        sites = (site for call in scripts for site in call["sites"] if not site.get("is_ended"))
        site = next((site for site in sites if site.get("command") == mark), None) or state.unheard.pop(str(mark), None)
        if not site and scripts:
            given["workdir"] = re.sub(r"^file://(/(?=\w:))?", "", unquote(str(event.get("cwd") or "")))
            site = _begin_computed(sink, scripts[-1], given)
    if site:
        site["is_ended"] = True
        outcome = "denied" if event.get("status") == "declined" else "ok"
        sink.end(
            site["actions"], outcome, text_of(event.get("aggregated_output")) or "", event.get("exit_code"), standing
        )


def _begin_computed(sink: CodexSink, script: Fields, given: Fields) -> Fields | None:
    """Emit a command that the script computed, in place of the site whose text was unknown.

    When those sites are used up, as in a loop, it is added as one more part of the script.
    """
    computed = [site for site in script["sites"] if site.get("is_computed")]
    if site := next((site for site in computed if not site.get("is_ended")), None):
        site["is_ended"] = True
        return _begin(sink, _id_of(site), "exec_command", given, site["part_of"], False)
    return _begin(sink, sink.next_id(), "exec_command", given, script["id"], False) if computed else None


def read_patch_end(sink: CodexSink, event: Fields) -> None:
    """Read the event that shows whether a script's patch was applied, whatever becomes of the script."""
    if str(event.get("call_id") or event.get("id")) in sink.state.calls:
        return
    for call in _open_scripts(sink):
        for site in call["sites"]:
            if _kind_of(site) in ("edit", "new") and not site.get("is_ended"):
                site["is_ended"] = True
                is_applied = event.get("success", event.get("status") == "completed")
                outcome = "ok" if is_applied else "denied" if event.get("status") == "declined" else "error"
                sink.end(site["actions"], outcome, f"{event.get('stdout') or ''}{event.get('stderr') or ''}")
                return


def read_spawn(sink: CodexSink, event: Fields) -> None:
    call = sink.state.calls.get(str(event.get("event_id") or event.get("id")))
    if call and event.get("kind") == "started" and (thread := text_of(event.get("agent_thread_id"))):
        sink.event("agent", {"thread": thread, "action_id": call["id"]})


def abandon(sink: CodexSink) -> None:
    """End the open calls as interrupted, when a person stops the turn."""
    for call in sink.state.calls.values():
        for site in call["sites"]:
            sink.end(site["actions"], "interrupted", standing=NOTIFIED)
