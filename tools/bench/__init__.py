"""Times Krein beside the tools that people would otherwise use. Run `python -m bench --list`."""
