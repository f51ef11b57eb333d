"""Activities: what an agent is working on, what it waits for, and the deadlines that keep that true."""
