"""Orientation for the next agent or newcomer: llms.txt and a map of the code."""
