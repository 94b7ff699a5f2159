from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.hardware.boards import Firmware, Twin, build


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firmware")
    return SimpleNamespace(folder=folder, log=build(folder))


@pytest.fixture
def firmware(built):
    """A blank Mega 2560 in simavr, with its real bootloader. Its serial port is a pty of its own."""
    with closing(Firmware(built.folder, bootloader=True)) as board:
        yield board


@pytest.fixture
def bare_firmware(built):
    """The same without the bootloader, so that the sketch starts at once."""
    with closing(Firmware(built.folder)) as board:
        yield board


@pytest.fixture(params=["firmware", "virtual"])
def board(request):
    return request.getfixturevalue("bare_firmware") if request.param == "firmware" else Twin()
