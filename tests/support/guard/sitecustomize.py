"""Refuses any connection beyond loopback. On PYTHONPATH, it guards every process that a test starts."""

import gc
import ipaddress
import os
import sys


def is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    if host in (None, "", "localhost"):
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def refuse_outside(event, args):
    if event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    else:
        return
    if not is_local(host):
        # Recorded as well as raised, because libraries swallow errors.
        with open(os.environ["LANDBRUGET_TEST_ESCAPES"], "a") as escapes:  # noqa: PTH123
            escapes.write(f"{host}\n")
        raise PermissionError(f"a test tried to reach {host}")


sys.addaudithook(refuse_outside)
# As the product's own processes do, for pytest's and Prefect's.
gc.set_threshold(50_000, 20)
