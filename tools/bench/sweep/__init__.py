"""Times every command and model on graphs of many shapes, each beside its floor."""
