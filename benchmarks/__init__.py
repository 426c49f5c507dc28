"""Speed and memory beside the peers, on corpora built from real transcripts. See `python -m benchmarks --help`."""
