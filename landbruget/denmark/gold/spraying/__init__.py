"""Where pesticides were used, from our own estimate or, in years without one, from Landbruget.dk's dataset.

Nothing here has a CVR, and no table about firms may read these.
"""
