"""What happens at each moment of a session, once for every harness."""
