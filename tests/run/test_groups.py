import csv
import io
import json
import re
from pathlib import Path

import pandas as pd
import pytest

import fairveil
from fairveil import Deidentifier, FairveilError
from fairveil.detect.finder import Finder
from fairveil.run import groups

KEY = "sixteen bytes or more"
CASE = Path(__file__).parents[1] / "cases/files/chat_rows.csv"
TURNS = [
    "Hi, this is Maria Okafor.",
    "What is your account number?",
    "48213977",
    "Thanks, Ms. Okafor. I have opened 48213977.",
]


def chats(count):
    """Every conversation says the same, and they take turns."""
    return [{"chat": f"c{number}", "text": turn} for turn in TURNS for number in range(count)]


def job(**options):
    return Deidentifier(**{"detector": "fast", "key": KEY, "group": "chat", **options})


def save(rows, path):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def load(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def stand_ins(texts):
    """Check that one conversation agrees with itself, and return its surname and account."""
    greeting, question, account, thanks = texts
    surname = re.fullmatch(r"Hi, this is \S+ (.+)\.", greeting)[1]
    assert (question, thanks) == (TURNS[1], f"Thanks, Ms. {surname}. I have opened {account}.")
    assert surname != "Okafor"
    assert re.fullmatch(r"(?!48213977)\d{8}", account)
    return surname, account


def test_the_support_chat_keeps_its_people_and_loses_its_answers(tmp_path):
    summary = job(group="conversation_id").file(CASE, tmp_path / "out.csv")
    before, after = (
        list(csv.DictReader(path.read_text().splitlines())) for path in (CASE, tmp_path / "out.csv")
    )
    assert [(row["conversation_id"], row["role"]) for row in after] == [
        (row["conversation_id"], row["role"]) for row in before
    ]
    texts = [row["text"] for row in after]
    gone = r"maria|okafor|priya|thomas|48213977|14/03/1987|94110|\b4821\b"
    assert not re.search(gone, " ".join(texts), re.I)
    given, family = texts[1].split(" ", 1)
    assert texts[2] == f"Thanks {given}. What is your account number?"
    assert texts[10].startswith(f"Thanks Ms. {family}. Is ")
    assert texts[12] == f"Bye {given} {family}"
    assert f"this is {texts[11].split()[-1]} from" in texts[0].lower()
    assert summary.notices == ()


def test_a_column_of_conversations_is_the_group_by_default(tmp_path):
    job(group=None).file(CASE, tmp_path / "found.csv")
    job(group="conversation_id").file(CASE, tmp_path / "given.csv")
    assert (tmp_path / "found.csv").read_bytes() == (tmp_path / "given.csv").read_bytes()
    rows = list(csv.DictReader(CASE.read_text().splitlines()))
    assert job(group=None)(rows) == job(group="conversation_id")(rows)


def test_interleaved_groups_agree_within_and_differ_between(tmp_path):
    rows = chats(6)
    result = job()(rows)
    assert [row["chat"] for row in result] == [row["chat"] for row in rows]
    drawn = [stand_ins([row["text"] for row in result[number::6]]) for number in range(6)]
    assert len({surname for surname, _ in drawn}) > 4
    assert len({account for _, account in drawn}) == 6

    job().file(save(rows, tmp_path / "in.jsonl"), tmp_path / "out.jsonl")
    assert load(tmp_path / "out.jsonl") == result
    assert job()(pd.DataFrame(rows)).to_dict("records") == result
    assert job()(rows[::6]) == result[::6]


def test_rows_without_a_value_stay_apart():
    rows = [{"chat": value, "text": turn} for value in ("", None) for turn in TURNS[1:3]]
    assert job()([*rows, {"chat": "a", "text": "Hello"}])[:4] == rows


def test_an_unknown_column_is_refused(tmp_path):
    with pytest.raises(FairveilError, match="did you mean 'chat'"):
        job(group="chats").file(save(chats(1), tmp_path / "in.jsonl"), tmp_path / "out.jsonl")


def test_offsets_move_within_their_own_row():
    rows = [
        {"chat": 1, "text": "Ask Maria Okafor in Paris.", "entities": [[20, 25, "LOC"]]},
        {"chat": 1, "text": "Yes, Ms. Okafor is in Rome.", "entities": [[22, 26, "LOC"]]},
    ]
    result = job(span_columns="entities")(rows)
    assert "Okafor" not in str(result)
    assert [row["text"][slice(*row["entities"][0][:2])] for row in result] == ["Paris", "Rome"]


def test_a_group_that_is_cut_into_parts_is_still_one(monkeypatch):
    filler = [{"chat": "c0", "text": "We are looking into it."}] * 20
    greeting, question, answer, thanks = chats(1)
    rows = [*filler, thanks, *filler, greeting, *filler[:5], question, answer]
    longest = []
    find = Finder.find

    def watched(finder, records):
        longest.extend(sum(each.column != "chat" for each in record) for record in records)
        return find(finder, records)

    monkeypatch.setattr(Finder, "find", watched)
    for characters in (100, 150, 400):
        monkeypatch.setattr(groups, "PART_CHARACTERS", characters)
        result = [row["text"] for row in job()(rows)]
        stand_ins([result[rows.index(row)] for row in (greeting, question, answer, thanks)])
    assert max(longest) < 20


def test_a_file_is_one_scope_and_two_files_are_two(tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("a", "b"):
        (tmp_path / f"in/{name}.txt").write_text("\n\n".join([*TURNS, name]))
    job(group=None, scope="file").file(tmp_path / "in", tmp_path / "out")
    first, second = (
        stand_ins(path.read_text().split("\n\n")[:4]) for path in (tmp_path / "out").iterdir()
    )
    assert first != second


def test_a_group_keeps_its_names_across_shards(tmp_path):
    (tmp_path / "in").mkdir()
    save(chats(1)[:1], tmp_path / "in/a.jsonl")
    save(chats(1)[1:], tmp_path / "in/b.jsonl")
    job().file(tmp_path / "in", tmp_path / "out")
    rows = load(tmp_path / "out/a.jsonl") + load(tmp_path / "out/b.jsonl")
    stand_ins([row["text"] for row in rows])


def test_detect_sees_the_question_and_keeps_the_rows(tmp_path):
    source = save(chats(2), tmp_path / "in.jsonl")
    fairveil.detect_file(source, tmp_path / "out", detector="fast", group="chat")
    kinds = [[span["kind"] for span in line["spans"]] for line in load(tmp_path / "out")]
    assert kinds[::2] == kinds[1::2] == [["person"], [], ["account"], ["person", "account"]]


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    """A file of several chunks, and its output."""
    folder = tmp_path_factory.mktemp("export")
    job().file(save(chats(300), folder / "in.jsonl"), folder / "out.jsonl")
    return folder / "in.jsonl", (folder / "out.jsonl").read_bytes()


def test_workers_the_vault_and_the_review_follow(tmp_path, export):
    source, expected = export
    out, vault, review = (tmp_path / name for name in ("out.jsonl", "vault", "review.html"))
    summary = job().file(source, out, workers=2, vault=vault, review=review)
    assert out.read_bytes() == expected
    assert (summary.rows, summary.kinds) == (1200, {"account": 600, "person": 600})
    assert "48213977" in review.read_text()
    fairveil.restore_file(out, tmp_path / "back.jsonl", vault=vault, key=KEY)
    assert (tmp_path / "back.jsonl").read_bytes() == source.read_bytes()


def test_an_interrupted_run_resumes(tmp_path, export):
    def stop(progress):
        raise KeyboardInterrupt

    source, expected = export
    with pytest.raises(KeyboardInterrupt):
        job().file(source, tmp_path / "out.jsonl", on_progress=stop)
    [entry] = tmp_path.glob(".*.resume/entries/*")
    kept, later = entry.read_bytes(), []
    job().file(
        source, tmp_path / "out.jsonl", on_progress=lambda _: later.append(entry.read_bytes())
    )
    assert (tmp_path / "out.jsonl").read_bytes() == expected
    assert len(later) > 1
    assert set(later) == {kept}


def test_a_stream_gives_the_same_bytes(export):
    source, expected = export
    job().file(io.StringIO(source.read_text()), output := io.BytesIO())
    assert output.getvalue() == expected


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="reads deleted files through /proc")
def test_no_temporary_file_holds_the_text():
    def read_temporary_files(progress):
        for link in Path("/proc/self/fd").iterdir():
            if link.is_file() and link.readlink() not in before:
                seen.append(link.read_bytes())
        raise KeyboardInterrupt

    # More than SQLite keeps in memory.
    rows = ({"chat": f"okafor{n}", "text": "Maria Okafor wrote. " * 50} for n in range(4000))
    source = io.BytesIO("".join(json.dumps(row) + "\n" for row in rows).encode())
    before = {link.readlink() for link in Path("/proc/self/fd").iterdir() if link.is_file()}
    seen = []
    with pytest.raises(KeyboardInterrupt):
        job().file(source, io.BytesIO(), on_progress=read_temporary_files)
    assert sum(len(content) > 1_000_000 for content in seen) >= 2
    assert not any(b"okafor" in content.lower() for content in seen)
