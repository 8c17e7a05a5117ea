"""What the experiments show, as plain data. Both documents rest on it. Start with study.py."""
