"""The event log: appending, searching, streaming and totals."""
