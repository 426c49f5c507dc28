"""Knowledge keys whose words have left the store."""

import hashlib


def retired(key: str) -> str:
    """What stands for a key that holds forgotten words, so that it still leads to its entry."""
    return f"forgotten-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
