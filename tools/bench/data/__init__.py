"""Builds the benchmark graphs from their publishers' files: python -m bench.data FOLDER [GRAPH]..."""
