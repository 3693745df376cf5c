"""Greenhouse gases from peat, livestock and fertiliser: national averages, spread over land, animals and nitrogen."""
