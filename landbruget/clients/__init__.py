"""Network clients. They fetch bytes and prove that none are missing."""
