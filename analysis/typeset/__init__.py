"""How numbers, text, tables and panels look, in either document."""
