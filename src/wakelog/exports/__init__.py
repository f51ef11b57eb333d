"""Search results as files: JSON Lines, CSV and PDF."""
