"""What lies near the fields, and an estimate of the spray that drifts there."""
