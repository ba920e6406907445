"""Whose call it is: from its name, its side-car, a call log and the roster."""
