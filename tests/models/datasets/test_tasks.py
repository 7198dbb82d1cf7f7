import pyarrow
import pytest
from pyarrow import parquet

from fairveil.models.datasets.cache import is_sought
from fairveil.models.datasets.tasks import TASKS, locate, read_part

PUBLISHED_ROWS = {
    "cola": (8551, 1043),
    "mrpc": (3668, 408),
    "rte": (2490, 277),
    "stsb": (5749, 1500),
    "wnli": (635, 71),
    "nbd": (1374, 395, 196),
    "lothritz-cola": (6039, 850, 1661),
    "lothritz-mrpc": (3668, 408, 1725),
    "lothritz-rte": (2490, 277, 800),
    "massive-fr": (11514, 2033, 2974),
}


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("name", PUBLISHED_ROWS)
def test_no_row_is_lost_to_an_open_quote(name):
    layout, paths = locate(name)
    counts = tuple(len(list(read_part(layout, part, path))) for part, path in paths.items())
    assert counts == PUBLISHED_ROWS[name]


def test_every_task_has_an_address(monkeypatch):
    monkeypatch.delenv("FAIRVEIL_DATA", raising=False)
    for task in TASKS.values():
        assert any(all(map(is_sought, layout.files.values())) for layout in task.layouts)


def test_glue_is_read_in_the_hubs_layout_too(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRVEIL_DATA", str(tmp_path))
    row = {"premise": "It rains.", "hypothesis": "It is wet.", "label": 0}
    (tmp_path / "glue/mnli").mkdir(parents=True)
    for part in ("train", "validation_matched"):
        table = pyarrow.Table.from_pylist([row | {"idx": 7}])
        parquet.write_table(table, tmp_path / f"glue/mnli/{part}.parquet")
    layout, paths = locate("mnli")
    assert list(read_part(layout, "test", paths["test"])) == [row]
