import json

import pytest

from fairveil import rank_scores
from fairveil.errors import FairveilError

# BERT's scores in Lothritz et al. (2023).
PAPER = """\
task,original,AS1,AS2,AS3,AS4,AS5,AS6
FND,.973,.976,.974,.969,.965,.968,.971
NBD,.653,.658,.647,.654,.681,.674,.683
FED,.994,.995,.996,.996,.996,.994,.995
MRPC,.791,.786,.769,.768,.797,.792,.783
RTE,.691,.670,.654,.639,.624,.644,.666
WNLI,.520,.530,.526,.551,.586,.541,.535
CoLA,.555,.520,.522,.524,.443,.495,.532
MNLI,.754,.742,.730,.734,.745,.742,.747
EDC,.626,.624,.683,.617,.619,.616,.595
"""
PUBLISHED = {
    "borda": {"AS1": 27, "AS2": 21, "AS3": 20, "AS4": 26, "AS5": 18, "AS6": 28},
    "runoff": ["AS6"],
}
HEADER, *ROWS = (line.split(",") for line in PAPER.splitlines())
LONG = "task,variant,score\n" + "".join(
    f"{row[0]},{variant},{score}\n"
    for row in ROWS
    for variant, score in zip(HEADER[1:], row[1:], strict=True)
)


@pytest.fixture
def rank(tmp_path):
    def run(table, **options):
        (tmp_path / "scores.csv").write_text(table, "utf-8")
        return rank_scores(tmp_path / "scores.csv", **options)

    return run


@pytest.mark.parametrize(
    "table",
    [LONG, PAPER, "\ufeff" + LONG.replace(",", ";").replace(".", "0,").replace("task", "Task")],
    ids=["long", "wide", "decimal commas"],
)
def test_the_papers_counts_are_reproduced(rank, table):
    assert rank(table) == PUBLISHED


def test_the_command_prints_json(fairveil_command):
    assert json.loads(fairveil_command("rank", "-", "--json", stdin=LONG).stdout) == PUBLISHED


def test_a_runoff_can_overturn_the_first_round(rank):
    orders = ["abc"] * 4 + ["bca"] * 3 + ["cba"] * 2
    rows = [f"t{n},{v},{-place}" for n, order in enumerate(orders) for place, v in enumerate(order)]
    table = "\n".join(["task,variant,score", *rows])
    assert rank(table) == {"borda": {"a": 8, "b": 12, "c": 7}, "runoff": ["b"]}
    assert rank(table, lower_is_better=True)["runoff"] == ["a"]


def test_seeds_are_averaged_and_level_variants_all_win(rank):
    table = "task,variant,seed,score\nt,a,1,0.1\nt,a,2,0.2\nt,b,1,0.15\nt,b,2,0.15\nt,c,1,0.1\n"
    assert rank(table) == {"borda": {"a": 2, "b": 2, "c": 0}, "runoff": ["a", "b"]}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("task,variant,score\n", "holds no scores"),
        ("task,variant,scor\nt,a,1\n", "did you mean 'scor'"),
        ("task,variant,score\nt,a,nan\n", "not a number"),
        ("task,variant,score\nt,a,1\nt,a,2\n", "twice"),
        ("task,variant,score\nt,a,1\nt,b,2\nu,a,1\n", "no score for 'b' on 'u'"),
        ("task,variant,score\nt,original,1\n", "only the original"),
    ],
)
def test_a_faulty_table_is_explained(rank, table, message):
    with pytest.raises(FairveilError, match=message):
        rank(table)
