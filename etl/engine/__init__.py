"""The derivation graph: loading packs, compiling them, running what is out of date, and explaining the result."""
