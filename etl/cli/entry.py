"""The entry point. Hooks bypass click, whose exit status 2 on wrong usage would erase the user's prompt."""

import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        from etl.hooks.events import main as hook

        hook(arguments[1:])
    else:
        from etl.startup import tune_process

        tune_process()
        from etl.cli.main import cli

        cli(prog_name="etl")
