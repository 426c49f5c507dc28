"""Asking the store: SQL, Datalog, named questions, and the conversation of a session."""
