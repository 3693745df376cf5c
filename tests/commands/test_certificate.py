"""`credentials set fvst` takes its certificate as a path or in base64."""

import base64

import pytest

from cli.credentials import _certificate
from landbruget.runtime.errors import UsageError
from tests.support.fvst import login


def test_a_path_and_wrapped_base64_both_give_the_file_itself(tmp_path):
    file = base64.b64decode(login()["certificate"])
    (tmp_path / "firm.p12").write_bytes(file)
    for given in (str(tmp_path / "firm.p12"), base64.encodebytes(file).decode()):
        assert base64.b64decode(_certificate(login(certificate=given))) == file


def test_a_path_that_does_not_exist_is_refused_before_anything_is_stored(tmp_path):
    with pytest.raises(UsageError, match="it is missing"):
        _certificate(login(certificate=str(tmp_path / "absent.p12")))
