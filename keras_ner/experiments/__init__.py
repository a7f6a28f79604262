"""Runs: what they are, where they are kept, and which ones a table needs."""
