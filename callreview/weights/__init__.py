"""Fetching, converting and finding model files."""
