"""The `etl` command: thin wrappers that print what the library returns."""
