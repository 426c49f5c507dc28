"""Knowledge entries: adding and reviewing them, proven fixes, and the shared knowledge.jsonl."""
