"""Inputs, outputs and vaults on a real S3 server, which listens on loopback."""

import gzip
import io
import os
import sys
from itertools import count

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from moto.server import ThreadedMotoServer

from fairveil import Deidentifier, restore_file
from fairveil.errors import FairveilError
from fairveil.io.listing import collect
from fairveil.io.storage.atomic import atomic_output, locked, remove_partials
from fairveil.io.storage.folders import MARKER, draft_folder, publish, retract
from fairveil.io.storage.paths import as_path, name_of

TABLE = b"id,text\n1,Maria Okafor called.\n2,Nobody did.\n"
KEY = "a key for the storage tests"
BUCKETS = count()


@pytest.fixture(scope="module")
def s3():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        patch.setitem(fsspec.config.conf, "s3", {"endpoint_url": endpoint})
        yield fsspec.filesystem("s3", use_listings_cache=False)
    server.stop()


@pytest.fixture
def bucket(s3):
    url = f"s3://bucket-{next(BUCKETS)}"
    s3.call_s3("create_bucket", Bucket=url.removeprefix("s3://"))
    return url


@pytest.fixture(scope="module")
def deidentifier():
    return Deidentifier(detector="fast", key=KEY)


@pytest.fixture(scope="module")
def clean(deidentifier):
    """What a run without storage makes of `TABLE`."""
    return TABLE.replace(b"Maria Okafor called.", deidentifier("Maria Okafor called.").encode())


def keys(s3, url):
    return [key.partition("/")[2] for key in s3.find(url)]


def test_a_file_goes_from_bucket_to_bucket_and_back(s3, bucket, deidentifier, clean):
    s3.pipe_file(f"{bucket}/in.csv.gz", gzip.compress(TABLE))
    deidentifier.file(f"{bucket}/in.csv.gz", f"{bucket}/out[1].csv", vault=f"{bucket}/v")
    assert s3.cat_file(f"{bucket}/out[1].csv") == clean != TABLE
    restore_file(f"{bucket}/out[1].csv", f"{bucket}/back.csv", vault=f"{bucket}/v", key=KEY)
    assert s3.cat_file(f"{bucket}/back.csv") == TABLE
    assert keys(s3, bucket) == ["back.csv", "in.csv.gz", "out[1].csv", "v"]


def test_a_folder_goes_from_bucket_to_bucket_and_back(s3, bucket, deidentifier, clean):
    pq.write_table(pa.table({"text": ["Maria Okafor called."]}), parquet := io.BytesIO())
    s3.pipe({f"{bucket}/in/a.csv": TABLE, f"{bucket}/in/more/b.parquet": parquet.getvalue()})
    deidentifier.file(f"{bucket}/in", f"{bucket}/out", vault=f"{bucket}/vaults")
    assert s3.cat_file(f"{bucket}/out/a.csv") == clean
    assert b"Okafor" not in s3.cat_file(f"{bucket}/out/more/b.parquet")
    restore_file(f"{bucket}/out", f"{bucket}/back", vault=f"{bucket}/vaults", key=KEY)
    assert s3.cat_file(f"{bucket}/back/a.csv") == TABLE
    assert keys(s3, bucket) == [
        f"{folder}/{name}{'.vault' * (folder == 'vaults')}"
        for folder in ("back", "in", "out", "vaults")
        for name in ("a.csv", "more/b.parquet")
    ]


def test_a_folders_vaults_may_lie_in_another_store(s3, bucket, deidentifier, tmp_path):
    (tmp_path / "a.csv").write_bytes(TABLE)
    deidentifier.file(tmp_path, f"{bucket}/out", vault="memory://vaults")
    assert keys(s3, bucket) == ["out/a.csv"]
    restore_file(f"{bucket}/out", tmp_path / "back", vault="memory://vaults", key=KEY)
    assert (tmp_path / "back/a.csv").read_bytes() == TABLE


def test_a_glob_is_listed_as_a_local_one_is(s3, bucket):
    names = ("x/a.csv", "x/y/b.csv", "x/c.txt", "x/.d.csv", "x/.e/f.csv")
    s3.pipe({f"{bucket}/{name}": TABLE for name in names})
    collection = collect(f"{bucket}/**/*.csv")
    assert str(collection.root).rstrip("/") == f"{bucket}/x"
    assert (collection.members, collection.sizes) == (["a.csv", "y/b.csv"], [len(TABLE)] * 2)
    assert collect(bucket).members == ["x/a.csv", "x/c.txt", "x/y/b.csv"]


def test_an_output_appears_only_whole(s3, bucket):
    def interrupt():
        with atomic_output(f"{bucket}/out") as stream:
            stream.write(b"new")
            stream.flush()
            assert s3.cat_file(f"{bucket}/out") == b"old"
            raise KeyboardInterrupt

    s3.pipe_file(f"{bucket}/out", b"old")
    with pytest.raises(KeyboardInterrupt):
        interrupt()
    assert (keys(s3, bucket), s3.cat_file(f"{bucket}/out")) == (["out"], b"old")


def test_a_folder_appears_only_whole(s3, bucket):
    def interrupt():
        with draft_folder(as_path(f"{bucket}/out")) as draft:
            (draft / "a").write_bytes(b"new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupt()
    assert keys(s3, bucket) == []


def test_a_folder_that_was_half_published_is_taken_back(s3, bucket):
    drafts = {as_path(f"{bucket}/.draft"): as_path(f"{bucket}/out")}
    marker = f"{bucket}/.draft".encode()
    s3.pipe({f"{bucket}/.draft/b": b"", f"{bucket}/out/x/a": b"", f"{bucket}/out/{MARKER}": marker})
    retract(drafts)
    assert keys(s3, bucket) == [".draft/b", ".draft/x/a"]
    publish(drafts)
    assert keys(s3, bucket) == ["out/b", "out/x/a"]


@pytest.mark.parametrize("is_local", [True, False])
def test_only_one_run_at_a_time_holds_a_place(s3, bucket, tmp_path, is_local):
    folder = tmp_path if is_local else bucket
    with locked(f"{folder}/vault"), locked(f"{folder}/other"):
        for _ in range(2):
            with pytest.raises(FairveilError, match="Another run"), locked(f"{folder}/vault"):
                pass
    with locked(f"{folder}/vault"):
        pass
    assert not keys(s3, bucket)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("source", "output", "cause"),
    [
        ("{}/in.csv", "{}/in.csv", "same file"),
        ("{}/missing.csv", "{}/out.csv", "missing.csv"),
        ("{}/*.tsv", "{}/out", "No file matches"),
        ("{}/in.csv", "s3://mistyped/out/", "bucket .* does not exist"),
        ("{}/in.csv", "nosuch://bucket/out.csv", "check the URL"),
        ("oci://bucket/in.csv", "{}/out.csv", "needs a back end .* ocifs"),
    ],
)
def test_a_bad_url_is_explained(s3, bucket, deidentifier, monkeypatch, source, output, cause):
    monkeypatch.setitem(sys.modules, "ocifs", None)
    s3.pipe_file(f"{bucket}/in.csv", TABLE)
    with pytest.raises(FairveilError, match=cause):
        deidentifier.file(source.format(bucket), output.format(bucket))
    assert keys(s3, bucket) == ["in.csv"]
    assert not s3.exists("mistyped")


@pytest.mark.parametrize("password", ["hunter2", "hun/ter2", "h@n/t?e=r:2"])
def test_a_message_leaves_out_the_secrets_of_a_url(password):
    assert name_of(f"sftp://ann:{password}@host/a.csv?token=abc") == "sftp://host/a.csv"
    assert name_of("s3://bucket/ann@work/a.csv") == "s3://bucket/ann@work/a.csv"


@pytest.mark.parametrize("odd", ["x[1]", "x::y", "x//y", "x*"])
def test_a_key_is_taken_as_it_is_spelled(s3, bucket, deidentifier, clean, odd):
    names = ["a.csv", f"{odd}.csv", f"{odd}/b.csv", "/c.csv"]
    for name in names:
        s3.pipe_file(f"{bucket}/{odd}/{name}", TABLE)
    deidentifier.file(f"{bucket}/{odd}/{odd}.csv", f"{bucket}/one{odd}.csv")
    assert s3.cat_file(f"{bucket}/one{odd}.csv") == clean
    out, vaults, back = (f"{bucket}/{name}{odd}" for name in ("out", "vaults", "back"))
    deidentifier.file(f"{bucket}/{odd}", out, vault=vaults)
    restore_file(out, back, vault=vaults, key=KEY)
    for folder, data in [(out, clean), (back, TABLE)]:
        found = s3.find(folder)
        assert [s3.cat_file(key) for key in found] == [data] * len(names)
    assert not [key for key in keys(s3, bucket) if "/." in f"/{key}"]


def test_a_failed_upload_leaves_no_parts(s3, bucket, monkeypatch):
    path = as_path(f"{bucket}/out")
    monkeypatch.setattr(path.fs, "default_block_size", 5 << 20)

    def interrupt():
        with atomic_output(path) as stream:
            stream.write(bytes(11 << 20))
            assert s3.list_multipart_uploads(bucket.removeprefix("s3://"))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupt()
    assert not s3.list_multipart_uploads(bucket.removeprefix("s3://"))
    assert not keys(s3, bucket)


def test_the_parts_of_a_killed_upload_are_deleted_by_the_next_run(s3, bucket):
    name = bucket.removeprefix("s3://")
    for key in (".out.0123456789ab.partial", "other"):
        s3.call_s3("create_multipart_upload", Bucket=name, Key=key)
    remove_partials(f"{bucket}/out")
    assert [upload["Key"] for upload in s3.list_multipart_uploads(name)] == ["other"]


@pytest.mark.parametrize(("kind", "data"), [(io.BytesIO, TABLE), (io.StringIO, TABLE.decode())])
def test_open_files_are_read_written_and_left_open(deidentifier, clean, kind, data):
    source, output, vault, back = kind(data), kind(), io.BytesIO(), kind()
    deidentifier.file(source, output, vault=vault)
    assert output.getvalue() == (clean if kind is io.BytesIO else clean.decode())
    output.seek(0)
    vault.seek(0)
    restore_file(output, back, vault=vault, key=KEY)
    assert back.getvalue() == source.getvalue()


def test_a_binary_format_is_not_written_to_a_text_file(deidentifier):
    pq.write_table(pa.table({"text": ["Maria Okafor called."]}), source := io.BytesIO())
    source.seek(0)
    with pytest.raises(FairveilError, match="binary mode"):
        deidentifier.file(source, io.StringIO())
