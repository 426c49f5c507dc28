"""The nightly run: the job itself, its place in the system's scheduler, and its health."""

from etl.schedule.state import status_lines

__all__ = ["status_lines"]
