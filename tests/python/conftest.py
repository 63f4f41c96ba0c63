import ctypes
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def pytest_configure() -> None:
    # The kernel may turn a server's heap into a huge page at any time, which looks like a leak.
    set_thp_disable = 41
    assert ctypes.CDLL(None).prctl(set_thp_disable, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
