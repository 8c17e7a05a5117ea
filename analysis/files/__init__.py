"""Everything that writes a file or starts a process. Start with pipeline.py."""
