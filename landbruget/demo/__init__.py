"""A synthetic Denmark, and loopback replicas of the services that serve it."""
