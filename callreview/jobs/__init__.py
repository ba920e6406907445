"""Work that runs outside the window's process."""
