"""A synthetic Denmark, and replicas: local imitations of the real services, which serve its data."""

API_KEY = "demo-key-5f0c2e9a71d4"
"""The key that the replicas accept. No real service does."""

DEFAULT_FIELDS = 2000
DEFAULT_SEED = 1
MODEL_URL = "https://llm.example/v1"
