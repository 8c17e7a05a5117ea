"""The shape of each leading effect, and the groups of rows for which it differs."""
