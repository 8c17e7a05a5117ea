"""A file or a DataFrame becomes a `Sheet`. Start with opening.py."""
