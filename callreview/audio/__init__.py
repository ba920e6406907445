"""Decoding, channels, peaks, window features and playback."""
