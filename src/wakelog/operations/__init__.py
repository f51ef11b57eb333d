"""What an operator does to a whole install: back up, restore, move, check and watch it."""
