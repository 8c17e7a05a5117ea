"""The brief, brief.qmd: its facts, figures and tables. Start with briefing.py."""
