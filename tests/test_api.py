import ast
import re
from pathlib import Path

import numpy as np
import pytest

import fairveil


def test_every_public_name_resolves_and_is_known_to_type_checkers():
    tree = ast.parse(Path(fairveil.__file__).read_text())
    declared = [
        node.asname for node in ast.walk(tree) if isinstance(node, ast.alias) and node.asname
    ]
    assert sorted(declared) == fairveil.__all__
    # A subpackage of the same name would take a function's place once imported.
    assert not set(declared) & {path.stem for path in Path(fairveil.__file__).parent.iterdir()}
    assert [getattr(fairveil, name).__name__ for name in declared] == declared


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="anonymise"):
        _ = fairveil.anonymise


def test_a_mistyped_option_is_named_with_its_cure():
    with pytest.raises(TypeError, match="'detecter' here: did you mean 'detector'"):
        fairveil.Deidentifier(detecter="fast")


def test_a_list_may_be_a_path_but_no_file_name_passes_for_a_phrase(tmp_path):
    (tmp_path / "deny.txt").write_text("biscuit\n")
    options = {"detector": "fast", "strategy": "token"}
    assert fairveil.deidentify("a biscuit", deny=tmp_path / "deny.txt", **options) == "a ENTNAME"
    with pytest.raises(fairveil.FairveilError, match="Path"):
        fairveil.detect_text("a biscuit", detector="fast", deny="deny.txt")


def test_the_docs_list_every_public_name_and_field():
    page = (Path(__file__).parents[1] / "docs/reference/python.md").read_text()
    for name in fairveil.__all__:
        fields = getattr(getattr(fairveil, name), "__dataclass_fields__", ())
        assert [each for each in (name, *fields) if not re.search(f"`{each}[`(]", page)] == []


@pytest.mark.parametrize("options", [{"columns": 3}, {"threshold": "low"}, {"patterns": ["B1"]}])
def test_a_value_of_a_wrong_type_is_named(options):
    with pytest.raises(fairveil.FairveilError, match=f"option {next(iter(options))} must be a"):
        fairveil.Deidentifier(**options)


def test_options_may_come_from_numpy():
    options = {"columns": np.array(["a"]), "threshold": np.float32(0.5), "as_published": np.True_}
    row = {"a": "Ask Maria Okafor.", "b": "Ask Maria Okafor."}
    result = fairveil.deidentify(row, detector="fast", strategy="token", **options)
    assert result == row | {"a": "Ask ENTNAME."}
