"""Lays out a report. Only the process that does so imports this."""
