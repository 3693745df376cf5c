"""Refuses any connection beyond loopback. On PYTHONPATH, it guards every process that a test starts."""

import gc
import ipaddress
import os
import socket


def is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    if host in (None, "", "localhost"):
        return True
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def refuse_outside(host):
    if not is_local(host):
        # Recorded as well as raised, because libraries swallow errors.
        with open(os.environ["LANDBRUGET_TEST_ESCAPES"], "a") as escapes:  # noqa: PTH123
            escapes.write(f"{host}\n")
        raise PermissionError(f"a test tried to reach {host}")


def guard(owner, name, host_of):
    """An audit hook would do the same, but is called so often that it slows every import by a tenth."""
    unguarded = getattr(owner, name)

    def guarded(*args, **options):
        refuse_outside(host_of(*args, **options))
        return unguarded(*args, **options)

    setattr(owner, name, guarded)


for method in ("connect", "connect_ex", "sendto"):
    guard(socket.socket, method, lambda *args: args[-1][0] if isinstance(args[-1], tuple) else None)
for lookup in ("getaddrinfo", "gethostbyname", "gethostbyname_ex"):
    guard(socket, lookup, lambda host, *_, **__: host)
# As the product's own processes do, for pytest's and Prefect's.
gc.set_threshold(50_000, 20)
