"""The SQLite library: calls, analyses and what people decided."""
