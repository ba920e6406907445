"""Data assembly, training and evaluation of the shipped models."""
