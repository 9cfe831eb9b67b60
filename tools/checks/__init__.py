"""Checks of the repository itself, which tools/lint.sh and .ci/run call."""
