"""Claude Code's hooks: each prompt is a run."""
