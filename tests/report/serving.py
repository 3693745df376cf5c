import threading
from contextlib import contextmanager

from landbruget.report import server
from landbruget.report.build import build_site


def build(lake, year=None):
    with build_site(lake.home, year) as site:
        return site


@contextmanager
def serving(folder):
    """Gives the site's address."""
    running = server.server(folder)
    with server.listen(0) as listening:
        thread = threading.Thread(target=running.run, args=([listening],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listening.getsockname()[1]}/"
        finally:
            running.should_exit = True
            thread.join()
