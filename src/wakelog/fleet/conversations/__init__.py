"""Conversations, where people give an agent work. Only their members and their agent can read them."""
