"""Find a table's header, if it has one.

A header is the one line that is not scanned, so a line that may be data is read as data.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from fairveil.io.columns.label_words import label_words, meanings_of
from fairveil.io.columns.labels import classify, is_all_label, is_name_word, name_role
from fairveil.io.csv.rows import Row
from fairveil.languages import language
from fairveil.text.words import fold

DEEPEST_HEADER = 10
# Split at the wrong separator, one huge cell becomes a million.
_WIDEST_LOOK = 1000
# In a longer table, a label that passes for a heading gives itself away by coming round again.
_FEW_ROWS = 50
_CODE = re.compile(r"[A-Za-z]?\d*")
_IDENTIFIER = re.compile(rf"[a-z_#][\w.#-]{{0,40}}|\w*_\w*|{_CODE.pattern}")
_MISSING = frozenset(["n/a", "na", "nan", "null", "none", "unknown", "-", "--", "?"])
_NUMERIC = re.compile(r"[-+$€£(]?\d[\d\s.,:/%TZ+)-]*")
_ADDRESS = re.compile(r"\w@\w|://")


def is_familiar_heading(cell: str) -> bool:
    """Tell whether ``cell`` is a heading that tables commonly have, such as "Review text"."""
    if len(cell) > 40 or any(mark in cell for mark in ",;|\t"):
        return False
    words = label_words(cell)
    if words and all("heading" in meanings_of(word) for word in words):
        return True
    is_telling = is_all_label(cell) and classify(cell).is_identifier
    return len(words) <= 4 and bool(is_telling or name_role(cell))


def is_plain_heading(cell: str) -> bool:
    """Tell whether ``cell`` is a familiar heading, or spelled like an identifier."""
    return is_familiar_heading(cell) or _IDENTIFIER.fullmatch(cell.strip()) is not None


def find_header(rows: Sequence[Row], width: int, mentioned: Sequence[str]) -> Row | None:
    """Return the header among the first ``rows``, none of which is blank.

    ``mentioned`` are the columns that the user has named. Rows above the header are titles.
    """
    # Numbers pick columns by position, and are common in data.
    names = {name.strip() for name in mentioned if not name.isdigit()}
    rows = below_comments(rows, width)
    top = rows[:DEEPEST_HEADER]
    for row in top:
        if names.intersection(value.strip() for value in row.values):
            return row
    # Spreadsheets pad a title with empty cells, so it is the filled ones that count.
    first_full = next((i for i, row in enumerate(top) if _filled(row) >= max(2, width - 1)), 0)
    headers = [
        row
        for index, row in enumerate(top)
        if (index <= first_full or _is_certain(row, rows[index + 1 :]))
        and _is_header(row, rows[index + 1 :], is_first=index == 0)
    ]

    def rank(row: Row) -> tuple[bool, ...]:
        return _filled(row) > 1, _heads_names(row), _filled(row) >= width - 1

    return max(headers, key=rank, default=None)


def filled_rows(cells: Iterable[tuple[int, list[str]]]) -> list[Row]:
    """Return what `find_header` takes, given the numbered rows of a sheet or a document's table."""
    rows = (Row(number, "".join(texts[:1]), texts, texts) for number, texts in cells)
    return [row for row in rows if not row.is_blank()]


def below_comments(rows: Sequence[Row], width: int) -> Sequence[Row]:
    """Return ``rows`` without the comment lines that open them."""
    return rows[sum(takewhile(bool, (_is_comment(row, width) for row in rows))) :] or rows


def count_familiar(row: Row) -> int:
    """Count the cells of ``row`` that are familiar headings."""
    return sum(map(is_familiar_heading, row.values[:_WIDEST_LOOK]))


def is_doubtful(header: Row) -> bool:
    """Tell whether the user should hear that this line went unscanned."""
    if all(map(_CODE.fullmatch, header.values)):
        return False
    return not (count_familiar(header) and all(map(is_plain_heading, header.values)))


def _is_comment(row: Row, width: int) -> bool:
    """Tell "# Exported in May" from "#,name" and from the "# id,text" that NumPy writes."""
    if not row.may_be_comment() or row.values[0].strip() == "#":
        return row.raw.strip() == "#"
    is_headings = all(is_plain_heading(value.lstrip("#/ ")) for value in row.values)
    return len(row.cells) != width or not (is_headings or count_familiar(row) > 1)


def _filled(row: Row) -> int:
    return sum(bool(value.strip()) for value in row.values)


def _heads_names(row: Row) -> bool:
    cells = row.values[:_WIDEST_LOOK]
    return any(is_familiar_heading(cell) and name_role(cell) for cell in cells)


def _is_certain(row: Row, below: Sequence[Row]) -> bool:
    """Spot a header under a title that is as wide as the table: "Exported by,Ann Lee"."""
    is_one_column = len(row.values) == 1 and sum(len(r.values) == 1 for r in below) > len(below) / 2
    enough = 1 if is_one_column else 2
    is_all_headings = count_familiar(row) >= enough and all(map(is_plain_heading, row.values))
    return is_all_headings and bool(below) and not any(map(_is_data, row.values))


def _is_header(row: Row, below: Sequence[Row], *, is_first: bool) -> bool:
    cells = [value.strip() for value in row.values[:_WIDEST_LOOK]]
    familiar = [cell for cell in cells if is_familiar_heading(cell)]
    # Files that were joined repeat their header.
    others = [other.values for other in below if other.values != row.values]
    side = [values[0] for values in others[:_FEW_ROWS]]
    if len(cells) > 1 and cells[0] and _is_form([cell for cell in cells if cell], side):
        return False
    # Missing a header would leave its name columns to the detector alone.
    if _heads_names(row):
        return True
    columns = [
        [values[index].strip() for values in others if index < len(values)]
        for index in range(len(cells))
    ]
    if any(is_name_word(cell) and _are_given_names(columns[at]) for at, cell in enumerate(cells)):
        return True
    filled = [(cell, column) for cell, column in zip(cells, columns, strict=True) if cell]
    if any(cell in column for cell, column in filled) and len(familiar) < len(filled):
        return False
    if 0 < len(others) < _FEW_ROWS and _blends_in(filled):
        return False
    if len(familiar) > max(1, len(cells) / 2):
        return True
    if any(_is_data(cell) for cell in cells):
        return False
    if len(cells) == 1 and any(len(values) > 1 for values in others) and not familiar:
        return False
    counted = [column for cell, column in filled if cell.lower() not in _MISSING]
    if len(familiar) > 1 or any(map(_are_numbers, counted)):
        return True
    if not all(map(is_plain_heading, cells)):
        return False
    # "maria,london" is spelled like a header, but so are the rows below it.
    stands_out = not all(is_plain_heading(value) for values in others for value in values)
    return bool(familiar) or (is_first and stands_out)


def _is_form(cells: Sequence[str], below: Sequence[str]) -> bool:
    """Spot headings down the side: "Surname,Okafor" above "City,Lagos"."""
    if not is_familiar_heading(cells[0]) or any(map(is_familiar_heading, cells[1::2])):
        return False
    if not below:
        return len(cells) == 2 and is_all_label(cells[0]) and not is_plain_heading(cells[1])
    # The names of classes, unlike headings, repeat.
    headings = set(filter(is_familiar_heading, below))
    labels = {cell for cell in below if is_all_label(cell.lower())}
    is_telling = is_all_label(cells[0]) and len(labels) >= min(2, len(below))
    return is_telling or len(headings) > len(below) / 2


def _blends_in(filled: Sequence[tuple[str, Sequence[str]]]) -> bool:
    """Spot "Maria Okafor,customer,email" above "Tom Voss,staff,phone"."""
    if all(is_plain_heading(cell) for cell, _ in filled):
        return False
    return all(_shape(cell) in map(_shape, column) for cell, column in filled)


def _shape(cell: str) -> str:
    if _NUMERIC.fullmatch(cell) or not cell:
        return "number" if cell else "blank"
    if _ADDRESS.search(cell):
        return "address"
    if " " in cell and not is_familiar_heading(cell):
        return "phrase"
    return "lower-case word" if cell.islower() else "word"


def _is_data(cell: str) -> bool:
    return bool(len(cell.split()) > 4 or _NUMERIC.fullmatch(cell) or _ADDRESS.search(cell))


def _are_given_names(column: Sequence[str]) -> bool:
    firsts = [fold(value.partition(" ")[0]) for value in column[:_FEW_ROWS]]
    return sum(bool(language("en").look_up(word).gender) for word in firsts) > len(firsts) / 2


def _are_numbers(column: Sequence[str]) -> bool:
    return any(column) and all(_NUMERIC.fullmatch(value) for value in column if value)
