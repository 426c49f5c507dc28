"""Bundles of facts between stores, and forgetting."""
