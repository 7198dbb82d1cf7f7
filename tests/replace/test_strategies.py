import pickle

import pytest

from fairveil import Deidentifier
from fairveil.errors import FairveilError
from fairveil.keys import resolve_key
from fairveil.replace.rewriter import Rewriter
from fairveil.replace.strategies import Strategy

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
def test_an_unknown_option_names_the_choices(option):
    with pytest.raises(FairveilError, match=f"{option} must be one of"):
        Deidentifier(**{option: "as7"})


@pytest.mark.parametrize("strategy", Strategy)
def test_a_rewriter_survives_pickling_and_keeps_no_state(bench, strategy):
    rewriter = Rewriter(strategy=strategy, key=resolve_key(bench.keys[0]))
    record = [bench.mark(field) for field in RECORD]
    first = rewriter.rewrite(record)
    assert rewriter.rewrite([bench.mark("nobody"), bench.mark("")]).edits == [[], []]
    assert first == rewriter.rewrite(record) == pickle.loads(pickle.dumps(rewriter)).rewrite(record)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("card=4111111111111111", "************1111"),
        ("card=4111 1111 1111 1111", "**** **** **** 1111"),
        ("iban=DE89370400440532013000", "******************3000"),
        ("card=4471", "****"),
        ("account=00123456", "********"),
        ("national_id=078-05-1120", "***********"),
        ("email=ada@bank.fr", "***********"),
        ("badge=EMP-000000012345", "****************"),
        ("Ada Voss", "*** ****"),
    ],
)
def test_a_mask_shows_a_tail_only_where_that_is_safe(bench, marked, expected):
    assert bench.names(f"[{marked}]", strategy="mask") == [expected]


def test_each_kind_follows_its_own_strategy(bench):
    text = "[Ada Voss] [card=4111111111111111] [email=ada.voss@bank.fr] [badge=B-12] [ip=8.8.8.8]"
    name, _, email, *_ = bench.names(text)
    options = {"kinds": ["person", "card", "email", "badge", "ip"]}
    mixed = bench.names(text, strategy=["Card=mask", "badge=as3", "ip = remove"], **options)
    assert mixed == [name, "************1111", email, "ENTBADGE1", ""]
    tokens = bench.names(text, strategy=["token", "email=pseudonym"], **options)
    assert tokens == ["ENTNAME", "ENTCARD", email, "ENTBADGE", "ENTIP"]


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (["crad=token"], "a kind that is not sought"),
        (["token", "mask"], "Two strategies are given for all kinds"),
        (["card=token", "card=mask"], "Two strategies are given for card"),
        (["card=hide"], "The strategy must be one of"),
    ],
)
def test_a_doubtful_list_of_strategies_is_refused(bench, strategy, message):
    with pytest.raises(FairveilError, match=message):
        bench.rewrite("text", strategy=strategy)


def test_a_group_has_stand_ins_of_its_own_whatever_its_text(bench):
    rewriter = Rewriter(strategy="pseudonym", key=resolve_key(bench.keys[0]))

    def name(text, *arguments):
        return rewriter.rewrite([bench.mark(text)], *arguments).edits[0][0].replacement

    assert name("[Ada Voss] rang", "a") == name("Ask [Ada Voss]", "a") != name("[Ada Voss]", "b")
    assert name("Mr. [Thomas]", "a", True) == name("Hi [Thomas]", "a", True)


def test_a_name_glued_in_a_file_name_comes_apart(bench):
    for glued, surname in bench.under_each_key("[MariaOkafor]_CV.pdf from Ms. [Okafor]"):
        assert bench.kind(glued.removesuffix(surname)) == "female"
