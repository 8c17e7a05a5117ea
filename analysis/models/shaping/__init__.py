"""The search for extra terms behind the `shaped` model. Start with search.py."""
