"""How prices moved through time, for a table with a date."""
