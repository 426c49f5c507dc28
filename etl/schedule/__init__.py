"""The nightly run: the job itself, its place in the system's scheduler, and its health."""
