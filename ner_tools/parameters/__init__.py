"""Each tool's parameters, declared once. Imports only the standard library."""
