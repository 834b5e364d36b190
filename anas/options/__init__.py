"""The options that the command line and Python share. Each is declared once, in a typed group."""
