"""Training, choosing and calibrating. Start with experiments.py."""
