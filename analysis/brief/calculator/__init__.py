"""The brief's calculator: the saved model as a form. See docs/calculator.md."""
