"""Paths on S3, where a key may hold what fsspec takes for a glob or a chain of URLs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, Self

from upath._chain import FSSpecChainParser
from upath.implementations.cloud import S3Path

_UNCHAINED = FSSpecChainParser()
_UNCHAINED.link = "\0"


class BucketPath(S3Path):
    def __new__(cls, *segments: Any, **options: Any) -> Self:
        # UPath would insist on the class that is registered for the protocol.
        return object.__new__(cls)

    def __init__(self, *segments: Any, **options: Any) -> None:
        options["chain_parser"] = _UNCHAINED
        super().__init__(*segments, **options)

    def glob(self, pattern: Any, **options: Any) -> Iterator[Self]:
        entries = self.iterdir() if self.is_dir() else ()
        return (entry for entry in entries if fnmatchcase(entry.name, pattern))

    def rglob(self, pattern: Any, **options: Any) -> Iterator[Self]:
        """Yield the matching objects at any depth. Folders are only prefixes."""
        keys = self.fs.find(self.path) if self.is_dir() else ()
        found = (self.with_segments(key) for key in keys if not key.endswith("/"))
        return (path for path in found if fnmatchcase(path.name, pattern))

    def unlink(self, missing_ok: bool = False) -> None:
        self.fs.rm_file(self.path)

    def rmdir(self, recursive: bool = False) -> None:
        """A prefix goes with its last key."""

    def abort_uploads(self, ending: str) -> None:
        """Delete the parts of unfinished uploads to this key followed by ``ending``, a regex."""
        bucket, _, key = self.path.partition("/")
        # Not every role may list them.
        with suppress(OSError):
            listed = self.fs.call_s3("list_multipart_uploads", Bucket=bucket, Prefix=key)
            for upload in listed.get("Uploads", ()):
                if re.fullmatch(ending, upload["Key"][len(key) :]):
                    self.fs.abort_mpu(bucket, upload["Key"], upload["UploadId"])
