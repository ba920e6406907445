"""Frozen values and span arithmetic. Every time is seconds from the start of the call."""
