"""A table becomes training and test rows of numbers. Start with dataset.py."""
