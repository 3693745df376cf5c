"""A synthetic Denmark, and loopback replicas of the services that serve it."""

API_KEY = "demo-key-5f0c2e9a71d4"
"""What the replicas of Datafordeler accept. It opens nothing else."""

DEFAULT_FIELDS = 2000
DEFAULT_SEED = 1
MODEL_URL = "https://llm.example/v1"
