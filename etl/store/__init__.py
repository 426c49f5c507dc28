"""The DuckDB store: where it is, how it is opened, and how the archive gets in."""
