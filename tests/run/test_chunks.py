from fairveil.run.chunks import chunks
from fairveil.run.summary import DistinctCount
from fairveil.text.document import Document, Segment


def test_chunks_keep_every_record_in_order_and_stay_bounded():
    records = [Document([Segment("text", "x" * (n % 500))]) for n in range(9000)]
    cut = list(chunks(iter(records)))
    assert [id(record) for chunk in cut for record in chunk] == list(map(id, records))
    assert len(cut[0]) < len(cut[-2])
    assert max(sum(record.size() for record in chunk) for chunk in cut) < 300_000


def test_records_without_text_fill_a_chunk_too():
    assert len(list(chunks(Document([]) for _ in range(50_000)))) > 3


def test_distinct_names_are_exact_and_then_estimated():
    count = DistinctCount(limit=2000)
    for number in [*range(1500), *range(1500)]:
        count.add(str(number))
    assert len(count) == 1500
    for number in range(40_000):
        count.add(str(number))
    assert 36_000 < len(count) < 44_000
    assert len(count) != 40_000
