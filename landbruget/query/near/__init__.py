"""What lies near a place. It imports no declarations, so that it answers within a second."""
