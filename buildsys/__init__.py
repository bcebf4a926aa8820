"""What configure.py is made of."""
