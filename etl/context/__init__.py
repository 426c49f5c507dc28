"""Orientation for the next agent or newcomer: llms.txt and a map of the code."""

from etl.context.generate import ContextFile, generate_context, render_context

__all__ = ["ContextFile", "generate_context", "render_context"]
