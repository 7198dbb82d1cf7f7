import pickle

import pytest

from fairveil.errors import FairveilError
from fairveil.keys import resolve_key
from fairveil.rewrite.options import Strategy
from fairveil.rewrite.rewriter import Rewriter

RECORD = ("[Ada] phoned [Ben].", "[Cy] told [Ben] to wait.")


@pytest.mark.parametrize("as_published", [False, True])
@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("as1", ["ENTNAME phoned ENTNAME.", "ENTNAME told ENTNAME to wait."]),
        ("as2", ["ENTNAME1 phoned ENTNAME2.", "ENTNAME1 told ENTNAME2 to wait."]),
        ("AS3", ["ENTNAME1 phoned ENTNAME2.", "ENTNAME3 told ENTNAME2 to wait."]),
        ("As4", [" phoned .", " told  to wait."]),
    ],
)
def test_the_papers_table(bench, strategy, expected, as_published):
    assert bench.texts(*RECORD, strategy=strategy, as_published=as_published) == expected


@pytest.mark.parametrize("as_published", [False, True])
def test_random_names_are_per_mention_and_pseudonyms_per_person(bench, as_published):
    assert len(set(bench.names(*RECORD, strategy="as5", as_published=as_published))) == 4
    ada, ben, cy, ben_again = bench.names(*RECORD, strategy="as6", as_published=as_published)
    assert ben == ben_again
    assert len({ada, ben, cy}) == 3


def test_random_names_keep_their_shape(bench):
    for full, lone in bench.under_each_key("[Maria Okafor], Ms. [OKAFOR]", strategy="random"):
        assert [bench.kind(word) for word in full.split()] == ["female", "family"]
        assert lone.isupper()
        assert lone not in full.upper()


def test_as_published_links_equal_strings_and_draws_one_given_name(bench):
    text = "[Maria Okafor], [Okafor], [MARIA OKAFOR], [Maria Okafor]"
    assert bench.people(text, as_published=True) == [1, 2, 3, 1]
    assert {bench.kind(name) for name in bench.names(text, as_published=True)} <= {"female", "male"}


@pytest.mark.parametrize(
    ("strategy", "text", "expected"),
    [
        ("token", "ENTNAME met [Ada] and [Ben]", "ENTNAME met ENTNAME0 and ENTNAME0"),
        ("token", "ENTNAME ENTNAME0 [Ada]", "ENTNAME ENTNAME0 ENTNAME1"),
        ("token", "ENTNAME2 [Ada]2", "ENTNAME2 ENTNAME_2"),
        ("token", "CLIENTNAME: [Ada]", "CLIENTNAME: ENTNAME"),
        ("numbered", "[Ada] ENTNAME2 [Ben]", "ENTNAME1 ENTNAME2 ENTNAME3"),
        ("numbered", "[Ada]2", "ENTNAME1_2"),
        ("linked", "[Ada] ENTNAME1 [Ada]7", "ENTNAME2 ENTNAME1 ENTNAME2_7"),
    ],
)
def test_old_placeholders_stay_distinct(bench, strategy, text, expected):
    assert bench.texts(text, strategy=strategy) == [expected]


def test_a_placeholder_in_another_field_counts(bench):
    assert bench.names("[Ada]", "ENTNAME1", strategy="numbered") == ["ENTNAME2"]


@pytest.mark.parametrize("option", ["strategy", "scope", "gender"])
def test_an_unknown_option_names_the_choices(bench, option):
    with pytest.raises(FairveilError, match=f"The {option} must be one of"):
        bench.rewrite("text", **{option: "as7"})


@pytest.mark.parametrize("strategy", Strategy)
def test_a_rewriter_survives_pickling_and_keeps_no_state(bench, strategy):
    rewriter = Rewriter(strategy=strategy, key=resolve_key(bench.keys[0]))
    record = [bench.mark(field) for field in RECORD]
    first = rewriter.rewrite(record)
    assert rewriter.rewrite([bench.mark("nobody"), bench.mark("")]).edits == [[], []]
    assert first == rewriter.rewrite(record) == pickle.loads(pickle.dumps(rewriter)).rewrite(record)
