"""The guard against connections beyond loopback, tried on a stand-in for the socket module."""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest


def test_only_loopback_gets_through_and_a_refusal_is_recorded(monkeypatch, tmp_path):
    reached, escapes = [], tmp_path / "escapes"
    methods = dict.fromkeys(("connect", "connect_ex", "sendto"), lambda *args: reached.append(args[-1]))
    lookups = dict.fromkeys(("getaddrinfo", "gethostbyname", "gethostbyname_ex"), reached.append)
    sockets = SimpleNamespace(socket=type("socket", (), methods), **lookups)
    monkeypatch.setenv("LANDBRUGET_TEST_ESCAPES", str(escapes))
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "socket", sockets)
        runpy.run_path(str(Path(__file__).parent / "support" / "guard" / "sitecustomize.py"))
    sockets.socket().connect(("127.0.0.1", 80))
    sockets.getaddrinfo("localhost")
    with pytest.raises(PermissionError):
        sockets.socket().sendto(b"", ("192.0.2.1", 53))
    with pytest.raises(PermissionError):
        sockets.getaddrinfo("example.invalid")
    assert reached == [("127.0.0.1", 80), "localhost"]
    assert escapes.read_text().split() == ["192.0.2.1", "example.invalid"]
