"""What needs a person: found from the state of the fleet, announced once, and listed with a way to act."""
