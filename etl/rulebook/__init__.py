"""Rule modules: read, proved local to a session where they are, compiled, and checked against their examples."""
