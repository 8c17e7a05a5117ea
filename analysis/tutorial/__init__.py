"""The paper, report.qmd: its findings, figures, tables and exercises. Start with study.py."""
