"""The kinds of fault that users of other tools report, with the real models."""

import pytest

import fairveil

# Names stand between bars.
KINDS = {
    "lower case": "can you tell |gustavo| that |emily carmichael| has the spare key",
    "upper case": "INVOICE APPROVED BY |RAYMOND KOWALSKI| AND SENT TO ACCOUNTS.",
    "possessive": "That is |Irene Maddox|'s desk, and |Pablo|’s is behind it.",
    "hyphens": "The long-term plan was drafted by |Jean-Luc Ferrand-Obi| last year.",
    "particles": "We invited |Sinead O'Rourke| and |Pieter van den Broek| to speak.",
    "rare pieces": "The form was signed by |Krzysztof Brzeczyszczykiewicz| on Friday.",
    "emoji": "🎉🎉 👨‍👩‍👦 thanks to |Naomi Whitlock| 🚲 for the lift",
    "combining marks": "Yesterday |Rene\u0301e Nun\u0303ez| opened the cafe\u0301.",
    "addresses": "Ask |Cliff Oyama| at |cliff|.|oyama|@example.com or |coyama|@example.org",
    "mentions": "Hi @|Maria Okafor|, @|Sarah| asked @AmazonHelp and @|Oluwaseun Adeyemi| already.",
    "emphasis": "We met __|Tom Voss|__ and _|Sarah|_ there. Signed ____|Lena Fischer|____",
    "assigned": "CN=|John Smith|,OU=Users,DC=corp",
    "strings": 'send(to="|John Smith|", city="San Diego", path="/mnt/HR/|Mary Jones|/a.pdf")',
    "abbreviations": "Stuur het pakket t.a.v. |Joost van der Meulen|.",
    "schemes": "From: |Tom Voss| [mailto:|tvoss|@example.com]",
    "forms": "Nom : |Dupont|\nPrénom(s) : |Perrine|\nLast name: |Moulin|\nFile name: Budget",
    "line break": "It was written by |Rosalind\nFairweather| and sent by |Duncan|\nlast week.",
    "list": "Present:\n|Alice Monroe|\n|Victor Salinas|\n|Keiko Tanabe|",
    "ordinary words": "|Mark Fisher| said we should mark the date, and |Bill| paid the bill.",
    "origins": "We heard |Chukwuemeka Nwosu|, |Zhao Yiming| and |Padmavathi Raghunathan|.",
    "initials": "It was reviewed by |R. K. Mehta| and |Dolores P. Whitcomb| in spring.",
    "titles": "Prof. |Adrienne Kuhn| wrote to Mr |Fenwick| and to Dr. |Osei|.",
    "glued": "For details contact|Marisa| or write to Mr|TONY ADEWALE| today.",
    "no apostrophe": "critics of |obamas| plan said that |barack obama| had not read it",
    "codes": "ERROR disk_sync failed after 8812 ms on node C4; escalated to |Gordon Pemberton|",
    "quoted-printable": "I am Mrs&nbsp;|Grace&nbsp;Kouame|=2Cthe widow of |Paul Kouame|=2EI am",
}
TECHNICAL = [
    "def f(a):\n    # Written by |Helen Dorsey|, |h77@example.org|\n    return len(a)",
    "```js\nsend('Dear |Samuel Okoye|', x); // ask |teresa|\n```\nThanks,\n|Teresa|",
    "INSERT INTO people(id, note) VALUES (7, 'paid by |Helen Dorsey|');",
    "x = f(y);\n\ncan you tell |gustavo| that it works",
    "$ echo Hello |Helen Dorsey| > out.txt",
    "2024-03-14 08:15:02 INFO mailer: sent to |Oluwaseun Adebayo| <|o1@example.org|>",
    "See CV_|DanielWhitlock|_2024.txt and scan-|helen-dorsey|.pdf, not Annual_Report.pdf",
    "My name is |Whitlock|, that is |W-H-I-T-L-O-C-K|.",
]


def names(text, **options):
    return [text[span.start : span.end] for span in fairveil.detect_text(text, **options)]


def recall_and_precision(marked_texts, **options):
    """Count the letters between bars, so that where a span ends matters little."""
    wanted, found = set(), set()
    for number, marked in enumerate(marked_texts):
        text, bars = marked.replace("|", ""), 0
        for at, letter in enumerate(marked):
            bars += letter == "|"
            if bars % 2 and letter.isalnum():
                wanted.add((number, at - bars))
        for span in fairveil.detect_text(text, **options):
            found.update((number, at) for at in range(span.start, span.end) if text[at].isalnum())
    return len(wanted & found) / len(wanted), len(wanted & found) / len(found)


@pytest.mark.parametrize("detector", ["fast", "balanced", "thorough"])
def test_kinds_of_fault(detector):
    recall, precision = recall_and_precision(KINDS.values(), detector=detector, kinds="person")
    assert recall >= 0.96
    assert precision >= 0.95


def test_what_stands_in_comments_strings_logs_and_file_names_goes():
    recall, precision = recall_and_precision(TECHNICAL, detector="fast")
    assert recall >= 0.9
    assert precision >= 0.9


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_a_transformer_alone_reads_a_long_text_to_its_end_in_any_case(case):
    people = ["Helen Dorsey", "Samuel Okoye", "Teresa Vidal"]
    filler = " The valve was checked and the seals were found to be in good order." * 25
    text = case("".join(f"{filler} The report was signed by |{name}|." for name in people))
    recall, precision = recall_and_precision([text], detector="built-in")
    assert recall >= 0.9
    assert precision >= 0.8


def test_a_lower_threshold_finds_more():
    text = "Later Morgan bought Dayton from Lincoln and Hudson."
    found = [len(names(text, detector="fast", threshold=cut)) for cut in (0.001, 0.9999)]
    assert found[0] > found[1]


@pytest.mark.parametrize("heading", ["Requester", "closed_by", "ticket.assignedTo"])
def test_a_value_like_a_name_under_a_heading_of_people_is_one(heading):
    deidentify = fairveil.Deidentifier(detector="fast", strategy="token", kinds="person")
    for name in ("Will Hope", "Hope, Will", "Summer van Day"):
        assert deidentify({heading: name}) == {heading: "ENTNAME"}
    for other in ("Billing Team", "C-1029 North", "Not Assigned", "Web Form"):
        assert deidentify({heading: other}) == {heading: other}
    assert deidentify({"shipped_to": "New York"}) == {"shipped_to": "New York"}


@pytest.mark.parametrize(
    ("record", "name"),
    [
        ({"first_name": "Mark", "last_name": "Baker", "link": "a.com/in/mark-baker-12"}, "baker"),
        ({"first_name": "Tom", "last_name": "Brown", "username": "tbrown"}, "brown"),
        ({"full_name": "Cook, Bill", "username": "bcook"}, "cook"),
        ({"text": "From: Baker, Mark <mbaker@corp.com>\nSee a.com/in/mark-baker-12"}, "baker"),
    ],
)
def test_a_name_in_any_order_or_columns_is_found_in_logins_and_links(record, name):
    safe = fairveil.deidentify(record, detector="fast", strategy="token")
    assert name not in " ".join(safe.values()).lower()
