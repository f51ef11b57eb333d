"""Saved queries, and the webhooks that they feed."""
