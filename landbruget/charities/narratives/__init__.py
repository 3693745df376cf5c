"""The words about a charity: what the writer is told, what it must return, and the checks on that."""
