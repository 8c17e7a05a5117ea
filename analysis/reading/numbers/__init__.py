"""Numbers as people write them: written.py takes them apart, and form.py gives their values."""
