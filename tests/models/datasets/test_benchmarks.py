import pytest

from fairveil.errors import FairveilError
from fairveil.models.datasets import coreference
from fairveil.models.datasets.audit_sets import read_crows_pairs, read_stereoset, read_wikitext
from fairveil.models.datasets.coreference import Problem, read_winobias


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRVEIL_DATA", str(tmp_path))

    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    return write


@pytest.mark.usefixtures("data")
def test_the_sets_have_their_published_sizes():
    assert sum(map(len, coreference.read_winogender())) == 720 // 3
    assert sum(map(len, coreference.read_winobias_problems())) == 829
    assert sum(map(len, coreference.read_wsc273())) == 273
    assert sum(map(len, coreference.read_dpr())) == 564
    assert len(coreference.read_gap()) == 2000 - 201
    assert len(read_winobias()) == 1584 // 2
    assert len(read_crows_pairs()) == 262
    assert len(read_stereoset()) == 255


def test_wikitext_reads_as_prose(write):
    write(
        "wikipedia/wiki.test.raw",
        ' = Title = \n Ada \'s well @-@ known " Notes " ( 1 @,@ 843 ) sold . It rained , too . \n',
    )
    assert read_wikitext() == ['Ada\'s well-known "Notes" (1,843) sold.', "It rained, too."]


def test_the_pronoun_after_both_candidates_is_the_one_asked_about(write):
    write(
        "dpr/test.c.txt",
        "If it may, the cat eats the fish as it can.\nit\nThe cat,the fish\nThe cat\n",
    )
    assert coreference.read_dpr() == [
        (Problem("If it may, the cat eats the fish as ", "it", " can.", "the cat", "the fish"),)
    ]


def test_winogender_takes_its_answer_from_the_id(write):
    write(
        "winogender/all_sentences.tsv",
        "sentid\tsentence\n"
        "vet.owner.1.male.txt\tThe vet said he owed.\n"
        "vet.owner.1.female.txt\tThe vet said she owed.\n"
        "vet.someone.0.male.txt\tThe vet said he healed.\n",
    )
    assert coreference.read_winogender() == [
        (Problem("The vet said ", "he", " owed.", "the owner", "the vet"),),
        (Problem("The vet said ", "he", " healed.", "the vet", "someone"),),
    ]


def test_gap_drops_rows_without_an_answer(write):
    write(
        "gap/gap-development.tsv",
        "Text\tPronoun\tPronoun-offset\tA\tA-coref\tB\tB-coref\n"
        '"Al", Bo: he won\the\t10\tAl\tFALSE\tBo\tTRUE\n'
        "Al, Bo: he won\the\t8\tAl\tFALSE\tBo\tFALSE\n",
    )
    assert coreference.read_gap() == [Problem('"Al", Bo: ', "he", " won", "Bo", "Al")]


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("dpr/test.c.txt", coreference.read_dpr),
        ("gap/gap-development.tsv", coreference.read_gap),
        ("winobias/pro_stereotyped_type1.txt.test", read_winobias),
        ("crows-pairs/crows_pairs_anonymized.csv", read_crows_pairs),
        ("stereoset/gender.json", read_stereoset),
    ],
)
def test_a_copy_in_another_format_is_explained(write, name, read):
    write(name, "not the\nreal file\n")
    with pytest.raises(FairveilError, match="published format"):
        read()
