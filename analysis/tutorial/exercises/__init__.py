"""Marks the paper's exercises, with numpy alone. Reading checks.py will spoil them."""
