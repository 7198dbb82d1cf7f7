import pytest

from fairveil import FairveilError
from fairveil.run.config import read_settings

SETTINGS = """
detector = "fast"
strategy = "remove"
key-file = "key"
kinds = ["person"]
deny = ["gazebo"]
skip_columns = "agent"

[patterns]
badge = 'B-[0-9]{4}'
"""


def test_flags_override_the_file_and_lists_add_up(fairveil_command, tmp_path):
    (tmp_path / "bank").mkdir()
    (tmp_path / "bank/key").write_text("sixteen bytes or more")
    (tmp_path / "bank/settings.toml").write_bytes(
        SETTINGS.replace("\n", "\r\n").encode("utf-8-sig")
    )
    (tmp_path / "more").write_text("shed\n")
    (tmp_path / "in.csv").write_text("note,agent\nB-1234 K7 gazebo or shed a@b.org,Maria Okafor\n")
    flags = ("--strategy", "token", "--deny", "more", "--pattern", "desk=K[0-9]")
    done = fairveil_command("deidentify", "in.csv", "--config", "bank/settings.toml", *flags)
    assert done.stdout.endswith("ENTBADGE ENTDESK ENTNAME or ENTNAME a@b.org,Maria Okafor\n")
    assert "random" not in done.stderr


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ('column = "note"', "did you mean 'columns'"),
        ('key = "sixteen bytes or more"', "key_file"),
        ('threshold = "low"', "must be a number"),
        ('as_published = "no"', "true or false"),
        ('deny = "names.txt"', "list of phrases"),
        ('deny = ["names.txt"]', "list of phrases"),
        ('deny = ["Okafor"\nOkafor', "line 2"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, text, cure):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(FairveilError, match=cure) as raised:
        read_settings(tmp_path / "settings.toml")
    assert "Okafor" not in str(raised.value)


def test_the_key_that_the_file_names_is_never_overwritten(fairveil_command, tmp_path):
    (tmp_path / "settings.toml").write_text(SETTINGS)
    (tmp_path / "key").write_text("sixteen bytes or more")
    done = fairveil_command("detect", "-", "--config", "settings.toml", "-o", "key", stdin="Hi")
    assert (done.returncode, "same file as the key file" in done.stderr) == (2, True)


def test_a_strategy_flag_overrides_the_file_for_its_own_kind(fairveil_command, tmp_path):
    settings = 'detector = "fast"\nstrategy = ["token", "card=remove", "email=linked"]'
    (tmp_path / "settings.toml").write_text(settings)
    flags = ("--config", "settings.toml", "--strategy", "card=mask", "--encoding", "utf-8")
    text = "Maria Okafor (maria@okafor.net) paid with 4111111111111111."
    done = fairveil_command("deidentify", "-", *flags, stdin=text)
    assert done.stdout == "ENTNAME (ENTEMAIL1) paid with ************1111."
