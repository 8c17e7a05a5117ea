"""What the experiments show, as plain data. Start with study.py."""
