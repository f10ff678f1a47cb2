import pytest
from desk import Desk


def pytest_addoption(parser):
    parser.addoption("--scree", required=True, help="the program under test")
    parser.addoption("--mpirun", help="Open MPI's launcher")
    parser.addoption("--cmake", default="cmake")


@pytest.fixture
def desk(request, tmp_path):
    desk = Desk(request.config.getoption("scree"), tmp_path)
    yield desk
    desk.end_processes()
