"""Wakelog: a system of record for fleets of AI agents."""
