import io
import zipfile
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest

import fairveil

KEY = "a key for the document tests"
# Found by a deny list, at a threshold that no model reaches, so a better model changes nothing.
PEOPLE = ["Maria Okafor", "Daniel Whitlock", "Okafor"]


@dataclass
class Treated:
    path: Path
    vault: Path
    summary: fairveil.Summary

    def restored(self) -> Path:
        back = self.path.with_stem("back")
        fairveil.restore_file(self.path, back, vault=self.vault, key=KEY)
        return back

    def everything(self) -> bytes:
        """Return the output's bytes, and those of all the archives' members in it."""
        return unpacked(self.path.read_bytes())


def unpacked(data):
    if not data.startswith(b"PK"):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return b"".join(name.encode() + unpacked(archive.read(name)) for name in archive.namelist())


@pytest.fixture
def treat(tmp_path):
    numbers = count()

    def run(name, data, **options):
        (folder := tmp_path / str(next(numbers))).mkdir()
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        output = (folder / name.replace(".msg", ".eml")).with_stem("safe")
        fixed = {"key": KEY, "detector": "fast", "threshold": 1 - 1e-12, "deny": PEOPLE}
        deidentify = fairveil.Deidentifier(**fixed | options)
        summary = deidentify.file(folder / name, output, vault=folder / "vault")
        return Treated(output, folder / "vault", summary)

    return run


@pytest.fixture(scope="session")
def zipped():
    def run(members):
        with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return stream.getvalue()

    return run


@pytest.fixture(scope="session")
def letter():
    import docx

    document = docx.Document()
    document.add_paragraph("Ask Maria Okafor about the invoice.")
    document.save(stream := io.BytesIO())
    return stream.getvalue()
