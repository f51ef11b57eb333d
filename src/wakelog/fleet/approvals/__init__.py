"""An agent asks, and the first person to answer decides."""
