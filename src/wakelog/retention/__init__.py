"""Archiving, purging and erasure: on a schedule, and by an owner's sign-off."""
