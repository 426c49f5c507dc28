"""Claude Code hooks: their installation, their answers, and the side files that keep those answers quick.

What a hook imports must stay light: neither DuckDB nor pydantic.
"""
