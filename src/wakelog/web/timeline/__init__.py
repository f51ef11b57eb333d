"""A task or a run, with all the work that it set off."""
