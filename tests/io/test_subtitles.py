import re
from pathlib import Path

import pytest

from fairveil import Deidentifier, restore_file
from fairveil.errors import FairveilError

MEETING = (Path(__file__).parents[1] / "cases/files/meeting.vtt").read_text()
VTT = """WEBVTT
Kind: captions

STYLE
::cue(v[voice="Maria Okafor"]) { color: cyan }

NOTE Checked by Daniel Weiss

opening
00:01.000 --> 00:04.000 align:start position:10%
<v.loud Maria Okafor (Sales)>Morning <i>Daniel</i>,
ready?</v> <v Speaker 2>Yes.

00:04.500 --> 00:07.000
Maria
has left.
"""
SRT = """1
00:00:01,000 --> 00:00:04,000
Maria Okafor: Morning Daniel, ready?

2
00:00:04,500 --> 00:00:07,000 X1:10 X2:20
Daniel Weiss: Yes Maria.
3
00:00:07,500 --> 00:00:09,000
Maria Okafor: Good.
"""
KEY = "a key for the subtitle tests"


def syntax(text):
    return re.findall(r"(?m)^(?:WEBVTT|Kind:.*|STYLE|NOTE|opening|\d+|.*-->.*|)\r?$", text)


def test_each_speaker_has_one_stand_in(tmp_path):
    (tmp_path / "a.vtt").write_text(MEETING)
    Deidentifier(detector="fast", key=KEY).file(tmp_path / "a.vtt", tmp_path / "b.vtt")
    text = (tmp_path / "b.vtt").read_text()
    first, second, third = re.findall(r"<v ([^>]+)>", text)
    assert first == third != second
    assert f"Yes {first.split()[0]}." in text
    assert f"Thanks {second.split()[0]}." in text


@pytest.mark.parametrize("strategy", ["pseudonym", "remove"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vtt", MEETING.encode()),
        ("a.vtt", VTT.replace("\n", "\r\n").encode("utf-8-sig")),
        ("captions", VTT.encode()),
        ("a.srt", SRT.encode("utf-16")),
        ("captions", SRT.replace("ready", "prêt").encode("cp1252")),
    ],
)
def test_names_go_the_syntax_stays_and_the_vault_restores(tmp_path, name, content, strategy):
    source, output, vault = tmp_path / name, tmp_path / f"out-{name}", tmp_path / "vault"
    source.write_bytes(content)
    Deidentifier(detector="fast", key=KEY, strategy=strategy).file(source, output, vault=vault)
    encoding = "utf-16" if content.startswith(b"\xff") else "latin-1"
    old, new = content.decode(encoding), output.read_bytes().decode(encoding)
    assert not re.search("Maria|Okafor|Daniel|Weiss", new)
    assert syntax(new) == syntax(old)
    assert new.count("Speaker 2") == old.count("Speaker 2")
    restore_file(output, tmp_path / "back", vault=vault, key=KEY)
    assert (tmp_path / "back").read_bytes() == content


def test_only_speakers_text_and_notes_are_fields(rewrite):
    fields = rewrite("a.vtt", VTT).rows[0]
    assert [(field.column.rpartition(".")[2], field.text) for field in fields] == [
        ("note", "Kind: captions"),
        ("speaker", "Maria Okafor"),
        ("note", "Checked by Daniel Weiss"),
        ("id", "opening"),
        ("speaker", "Maria Okafor"),
        ("note", "(Sales)"),
        ("text", "Morning <i>Daniel</i>,\nready?"),
        ("speaker", "Speaker 2"),
        ("text", "Yes."),
        ("text", "Maria\nhas left."),
    ]
    assert len(rewrite("a.vtt", VTT, skip=("speaker",)).rows[0]) == 7
    with pytest.raises(FairveilError, match="did you mean 'speaker'"):
        rewrite("a.vtt", VTT, columns=("speakers",))


def test_new_text_cannot_end_or_add_a_cue(rewrite):
    result = rewrite("a.srt", SRT, lambda _: "a\n\n00:01,000 --> 00:02,000")
    assert (result.text.count("-->"), result.text.count("\n\n")) == (3, 1)


def test_a_name_in_the_header_or_a_cue_id_is_replaced(tmp_path):
    content = VTT.replace("WEBVTT", "WEBVTT Call with Tom Voss").replace("opening", "Ann Whitlock")
    (tmp_path / "a.vtt").write_text(content)
    deidentifier = Deidentifier(detector="fast", key=KEY, strategy="token")
    deidentifier.file(tmp_path / "a.vtt", tmp_path / "b.vtt")
    new = (tmp_path / "b.vtt").read_text()
    assert new.startswith("WEBVTT Call with ENTNAME\n")
    assert "\n\nENTNAME\n00:01.000" in new
