"""What the brief says about the saved model. Start with briefing.py."""
