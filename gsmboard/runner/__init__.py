"""Asks a benchmark's questions of an OpenAI-compatible endpoint, and writes a results JSONL."""
