"""Command lines: arguments in, one call, output out."""
