"""The five sources, in the order in which they are asked: the later ones read keys from the earlier."""

from landbruget.charities.sources import candid, charity_navigator, irs990, propublica, websites

SOURCES = tuple(module.SOURCE for module in (propublica, irs990, charity_navigator, candid, websites))
