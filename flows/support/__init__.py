"""What the flows share: the decorator, results, notifications and the plan of a run."""
