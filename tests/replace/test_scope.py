import re

import pytest


def test_record_scope_cannot_be_followed_across_records(bench):
    assert len({bench.names(f"[Maria Okafor], row {row}")[0] for row in range(20)}) == 20


def test_dataset_scope_gives_a_part_one_stand_in_however_it_is_mentioned(bench):
    for key in bench.keys:

        def alone(field, key=key):
            return bench.names(field, key=key, scope="dataset")[0]

        given, family = alone("[Maria Okafor] rang.").split()
        assert alone("Mr. [Okafor] said he would.") == alone(("given", "[Okafor]")) == family
        assert alone("Mr. [Maria]") == alone(("family", "[Maria]")) == given
        assert alone("[M. Okafor]") == f"{given[0]}. {family}"
        assert alone("[Zorvanna Quell]").split() == [alone("hi [Zorvanna]"), alone("[Quell]")]


@pytest.mark.parametrize("strategy", ["pseudonym", "linked"])
def test_a_clash_is_redrawn_in_its_record_only_and_counted(bench, strategy):
    options = {"strategy": strategy, "scope": "dataset"}
    [usual] = bench.names("[Okafor]", **options)
    clash = bench.rewrite(f"[Okafor] and [Okafor] met {usual}", **options)
    first, second = clash.edits[0]
    assert first.replacement == second.replacement != usual
    assert clash.clashes == 1
    assert bench.names("[Okafor] again", **options) == [usual]
    assert bench.rewrite("[Okafor] again", **options).clashes == 0


def test_initials_of_other_scripts_stay_apart(bench):
    for names in bench.under_each_key("[А. Ли] [Б. Ли] [В. Ли] [Г. Ли]", scope="dataset"):
        assert len(set(names)) == 4


def test_linked_gives_a_person_one_long_number(bench):
    options = {"strategy": "linked", "scope": "dataset"}
    tom, maria, titled = bench.names("[Tom Okafor], [Maria Okafor], Ms. [Okafor]", **options)
    assert re.fullmatch(r"ENTNAME\d{15}", maria)
    assert tom != maria == titled
    assert bench.names("[OKAFOR, Maria J.]", **options) == [maria]


def test_random_ignores_the_scope(bench):
    assert bench.names("[Maria]", strategy="random", scope="dataset") == bench.names(
        "[Maria]", strategy="random"
    )
