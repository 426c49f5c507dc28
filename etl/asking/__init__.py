"""Asking the store: SQL, Datalog, named questions, proofs, and the conversation of a session."""
