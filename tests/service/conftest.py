import httpx2
import pytest

from benchmarks import serving


@pytest.fixture(scope="session")
def _upstream():
    with serving.upstream() as server:
        yield server


@pytest.fixture
def upstream(_upstream):
    _upstream.seen.clear()
    return _upstream


@pytest.fixture(scope="session")
def service(_upstream):
    with serving.serving("--upstream", _upstream.url, "--detector", "fast") as process:
        yield process
    # Whatever the tests sent, it has printed nothing of it.
    assert (process.returncode, process.log) == (0, f"Listening on {process.url}\n")


@pytest.fixture(scope="session")
def http(service):
    with httpx2.Client(base_url=service.url, timeout=60) as client:
        yield client
