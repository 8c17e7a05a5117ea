"""What the paper says about a study. Start with findings.py."""
