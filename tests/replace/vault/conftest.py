import io
import re
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from pathlib import Path

import pytest

from fairveil.io.columns.selection import Selection
from fairveil.io.source import open_sink, open_source
from fairveil.keys import Key
from fairveil.replace.vault.contents import VaultWriter
from fairveil.run.restore import restore_file
from fairveil.text.spans import Edit

SECRET = b"a key for the vault tests"
NAME = re.compile(r"Zoé(?:\s+Okafor)?|Okafor|\+33 6 12|=Ann")


@dataclass
class Run:
    """A file whose names have been replaced, and its vault."""

    original: bytes
    safe: Path
    vault: Path
    notices: tuple[str, ...] = ()

    def restore(self, content=None, name=None, key=SECRET):
        """Return the restored bytes of the safe file, or of ``content`` in its place."""
        source = self.safe
        if content is not None:
            source = source.with_name(f"again-{name or source.name}")
            source.write_bytes(content.encode() if isinstance(content, str) else content)
        output = source.with_name(f"back-{source.name}")
        output.unlink(missing_ok=True)
        before = set(source.parent.iterdir())
        try:
            self.notices = restore_file(source, output, vault=self.vault, key=key).notices
        except ValueError:
            assert set(source.parent.iterdir()) == before
            raise
        return output.read_bytes()

    @property
    def text(self):
        return self.safe.read_bytes().decode()


@pytest.fixture(scope="session")
def hidden(tmp_path_factory):
    """Save ``content`` as ``name``, and replace each `NAME` in it by ``stand_in``."""
    root, numbers = tmp_path_factory.mktemp("vaults"), count()

    def run(name, content, stand_in="", **options):
        folder = root / str(next(numbers))
        folder.mkdir()
        content = content.encode() if isinstance(content, str) else content
        (folder / name).write_bytes(content)
        result = Run(content, folder / f"safe-{name}", folder / "vault")
        selection, written = Selection(**options), sha256()
        with (
            open_source(folder / name, selection) as source,
            open_sink(source, result.safe, observe=written.update) as sink,
        ):
            writer = VaultWriter(
                stream := io.BytesIO(),
                Key(SECRET),
                selection=selection,
                layout=source.layout,
                name=name,
            )
            for record in source.documents():
                texts = [field.text for field in record.segments]
                edits = [[Edit(*m.span(), stand_in) for m in NAME.finditer(text)] for text in texts]
                sink(record, edits)
                writer.add(record, edits)
        writer.close(sha256(content).hexdigest(), written.hexdigest())
        result.vault.write_bytes(stream.getvalue())
        return result

    return run


@pytest.fixture(scope="session")
def key():
    return Key(SECRET)
