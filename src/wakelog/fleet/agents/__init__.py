"""Agents and teams: who they are, what state they are in, and the orders that people give them."""
