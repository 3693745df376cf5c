import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from landbruget.report import server
from landbruget.report.build import build_site
from landbruget.report.options import Options


def build(lake, **options):
    with build_site(lake, Options(**options)) as site:
        return site


@contextmanager
def serving(folder):
    """Serve a folder as the command does, and give its address."""
    running = server.server(folder)
    with server.listen(0) as listening:
        thread = threading.Thread(target=running.run, args=([listening],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listening.getsockname()[1]}/"
        finally:
            running.should_exit = True
            thread.join()


class Plain(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def plain_server(folder, handler=Plain):
    """Serve a folder with a server that knows nothing of the site, and give its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as running:
        threading.Thread(target=running.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{running.server_port}/"
        finally:
            running.shutdown()
