"""Turns OpenTelemetry traces into runs."""
