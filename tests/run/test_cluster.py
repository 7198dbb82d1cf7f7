"""What is refused before Ray starts. `ray.init` is a tripwire here, so no fault can start it."""

from unittest.mock import Mock

import pytest

from fairveil import FairveilError
from fairveil.run.cluster import ray_cluster


@pytest.fixture(autouse=True)
def init(monkeypatch):
    monkeypatch.setattr("ray.init", tripwire := Mock(side_effect=AssertionError("Ray started.")))
    monkeypatch.setattr("ray._private.auto_init_hook.enable_auto_connect", True)
    return tripwire


@pytest.mark.parametrize(
    "part",
    [
        "node.Node.start_api_server",
        "ray_constants.ENABLE_RAY_CLUSTER",
        "auto_init_hook.enable_auto_connect",
    ],
)
def test_a_ray_that_lacks_a_part_is_not_started(monkeypatch, part):
    monkeypatch.delattr(f"ray._private.{part}")
    with pytest.raises(FairveilError, match="was not started: run pip"), ray_cluster(None):
        pass


@pytest.mark.parametrize("address", ["local", "ray://127.0.0.1:10001"])
@pytest.mark.parametrize("is_in_environment", [False, True])
def test_only_a_node_of_a_cluster_is_an_address(monkeypatch, address, is_in_environment):
    if is_in_environment:
        monkeypatch.setenv("RAY_ADDRESS", address)
        address = "auto"
    with pytest.raises(FairveilError, match="HOST:PORT"), ray_cluster(address):
        pass


def test_ray_never_starts_itself_afterwards(init):
    import ray

    with pytest.raises(FairveilError, match="Ray started"), ray_cluster(None):
        pass
    with pytest.raises(ray.exceptions.RaySystemError):
        ray.put(1)
    init.assert_called_once()
