import pytest

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Columns, Selection

ROLES = {
    "given": "first_name|firstName|FIRSTNAME|First name 2|prénom|Pre\u0301nom|vorname|name.first"
    "|billing_first_name|Prénom du client|first_name.0|CUSTOMERFIRSTNAME",
    "family": "Last Name|surname|nom_de_famille|nachname|apellido|Apellidos|user.last_name",
    "full": "customer_name|author_name|full_name|customer.name|authors.name|Kundenname"
    "|nom_client|Nom et prénom|Name of the patient|Patient's name|CustomerName",
    None: "name|product_name|file_name|company_name|host_name|user_name|product.name|text"
    "|company_full_name|repository.full_name|customer_id|customer.company.name|customer||17",
}


@pytest.mark.parametrize(
    ("heading", "role"),
    [(h, role) for role, headings in ROLES.items() for h in headings.split("|")],
)
def test_a_heading_gives_the_role(heading, role):
    assert Columns(Selection()).choose(tuple(heading.split("."))) == role


def test_a_forced_name_column_is_selected_and_does_not_narrow():
    columns = Columns(Selection(names=("who", "surname")))
    assert [columns.choose((key,)) for key in ("who", "surname", "x")] == ["full", "family", None]
    assert Columns(Selection(columns=("x",), names=("who",))).choose(("who",)) == "full"


def test_the_longest_name_decides():
    columns = Columns(Selection(columns=("m", "m.meta.note"), skip=("m.meta",)))
    assert columns.choose(("m", "content")) is None
    assert columns.choose(("m", "meta", "id")) is False
    assert columns.choose(("m", "meta", "note")) is None
    assert columns.choose(("more",)) is False


def test_positions_in_a_name_are_ignored():
    assert Columns(Selection(columns=("m[0].content",))).choose(("m", "content")) is None


def test_a_column_cannot_be_both_selected_and_skipped():
    with pytest.raises(FairveilError, match="both"):
        Selection(columns=("text",), skip=("text",))


@pytest.mark.parametrize("typo", ["messages.contnet", "content", "Messages.Content"])
def test_an_unknown_column_suggests_the_nearest(typo):
    columns = Columns(Selection(columns=(typo,)))
    columns.choose(("messages", "content"))
    with pytest.raises(FairveilError, match=r"did you mean 'messages\.content'"):
        columns.check()


def test_reported_name_columns_leave_out_the_keys_above_them():
    columns = Columns(Selection())
    columns.choose(("Maria Okafor", "surname"))
    assert columns.name_columns == ["surname"]


@pytest.mark.parametrize(
    ("paths", "cure"),
    [
        (["subject", "message.subject"], "did you mean 'subject'"),
        (["Maria Okafor.subject", "Tom Voss.subject"], "check its spelling"),
    ],
)
def test_no_suggestion_would_scan_only_some_of_what_was_meant(paths, cure):
    columns = Columns(Selection(columns=("subjct",)))
    for path in paths:
        columns.choose(tuple(path.split(".")))
    with pytest.raises(FairveilError, match=cure):
        columns.check()


def test_columns_joined_by_commas_are_not_narrowed_to_one():
    columns = Columns(Selection(columns=("Subject,Description",)))
    assert [columns.choose((key,)) for key in ("Subject", "Description")] == [False, False]
    with pytest.raises(FairveilError, match="once for each column"):
        columns.check()
