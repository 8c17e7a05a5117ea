"""Where the two documents meet their study and their wording. Start with paper.py."""
