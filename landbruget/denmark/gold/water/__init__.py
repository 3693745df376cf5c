"""What is measured in groundwater, drinking water, streams and lakes. Nothing here says where a substance came from."""
