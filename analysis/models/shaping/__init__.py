"""The `shaped` model: an additive model whose parts the rows choose. Start with search.py."""
