"""Card data, and other personal data if asked, replaced before any text leaves the pipeline."""
