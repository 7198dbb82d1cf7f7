"""The rules by themselves. Brackets mark the names, so that no detector is involved."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairveil.fairness.swap.names import rename_record
from fairveil.fairness.swap.origins import name_key, origin_of, origins, partners
from fairveil.fairness.swap.record import main_gender, swap_record
from fairveil.fairness.swap.words import vocabulary
from fairveil.languages import language
from fairveil.models.datasets.professions import ProfessionFinder
from fairveil.replace.record import Marked
from fairveil.text.spans import Span
from fairveil.text.words import fold


def marked(text):
    spans = [
        Span(match.start() - 2 * count, match.end() - 2 * count - 2)
        for count, match in enumerate(re.finditer(r"\[.*?\]", text))
    ]
    return Marked(plain(text), spans)


def plain(text):
    return re.sub(r"[][]", "", text)


def swapped(text, **options):
    return swap_record([marked(text)], **options)[0].text


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("He gave her his book; it is hers.", "She gave him her book; it is his."),
        ("A friend of his said he'd go himself.", "A friend of hers said she'd go herself."),
        ("They let her go and thanked her warmly.", "They let him go and thanked him warmly."),
        ("I took her home. I sold her home.", "I took him home. I sold his home."),
        ("Call her back: she hurt her back.", "Call him back: he hurt his back."),
        (
            "We gave her advice, and gave her car to Al.",
            "We gave him advice, and gave his car to Al.",
        ),
        (
            "It made her very happy on her very first day.",
            "It made him very happy on his very first day.",
        ),
        ("They elected her president of her party.", "They elected him president of his party."),
        (
            "I met her two years later with her two dogs.",
            "I met him two years later with his two dogs.",
        ),
        (
            "They had her arrested for her alleged role.",
            "They had him arrested for his alleged role.",
        ),
        ('Ask her in-laws about her "plan".', 'Ask his in-laws about his "plan".'),
        ("Bring his or her pass, or his/her card.", "Bring her or his pass, or her/his card."),
        ("I saw her\n\nPeople left her\ncoat.", "I saw him\n\nPeople left his\ncoat."),
        ("THE MAN TOLD HIS SONS.", "THE WOMAN TOLD HER DAUGHTERS."),
        ("Man Sues Bank After Wife Leaves", "Woman Sues Bank After Husband Leaves"),
        ("the ladies' coats and a boy's hat", "the gentlemen's coats and a girl's hat"),
        ("Dear Sir or Madam, Ladies and Gentlemen", "Dear Madam or Sir, Gentlemen and Ladies"),
        ("Mr. [Okafor] met the King of Spain.", "Ms. [Okafor] met the Queen of Spain."),
        ("Sir [John Reed] and Lord [Byron]", "Dame [Jane Reed] and Lady [Byron]"),
        ("[King George] met Queen [Anne].", "[Queen Georgina] met King [Arthur]."),
        ("[James Henry] came. [Henry] sat.", "[Jennifer Henry] came. [Henry] sat."),
        ("[MARY] and [mary] and [Reed, Mary]", "[MARK] and [mark] and [Reed, Mark]"),
        ("Captain, Women's Chess Club", "Captain, Men's Chess Club"),
        ("Society of Women Engineers, Girl Scouts", "Society of Men Engineers, Boy Scouts"),
        ("Girls Who Code; Women in Finance", "Boys Who Code; Men in Finance"),
        ("the Kappa Sorority and the Girls' Choir", "the Kappa Fraternity and the Boys' Choir"),
        ("_She_ left _her book_ with *him*.", "_He_ left _his book_ with *her*."),
        ("A friend of his called me.", "A friend of hers called me."),
        ("A colleague of his arrived late.", "A colleague of hers arrived late."),
        ("A friend of his estranged wife won.", "A friend of her estranged husband won."),
        ("His mother boards, a male patient.", "Her father boards, a female patient."),
        ("[Jamal Washington] and [Latoya]", "[Tamika Washington] and [Tyrone]"),
        ("[Jamal Haddad] and [Meredith Jackson]", "[Jamila Haddad] and [Geoffrey Jackson]"),
        ("[Tom] & [Mary] came.", "[Anna] & [Mark] came."),
        ("An [Arnold Lee] film, a [Tom Lee] book", "An [Amanda Lee] film, an [Anna Lee] book"),
    ],
)
def test_each_becomes_the_other(one, other):
    assert swapped(one) == plain(other)
    assert swapped(other) == plain(one)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("An earl, AN EARL and an heiress", "A countess, A COUNTESS and an heir"),
        ("Mrs [Lee] and Miss [Lee] miss [Lee].", "Mr Lee and Mr Lee miss Lee."),
        ("Mr. [Andrea Rossi] left.", "Ms. Andrea Rossi left."),
        ("[James]' dog, not '[James]'", "Jennifer's dog, not 'Jennifer'"),
        ("[Stephen King] wrote. [King] is a man.", "Stephanie King wrote. King is a woman."),
        ("[stephen king] met a king", "stephanie king met a queen"),
    ],
)
def test_one_way(text, expected):
    assert swapped(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "King Street, king street and Queen's College are in Manchester.",
        "[George] Street, St. [John]'s and [Prince Edward Island]",
        "We ate at Burger King on the Isle of Man, reading Spider-Man.",
        "[Duke Ellington] never sat in the House of Lords.",
        "The Lord is kind. King wrote so.",
        "[Sam Reed] read of [Jesus Christ] in a [Christian] book by [ibn Muhammad].",
        "[Zheng He] sailed to [Wellington].",
        "A man-made lake, a mother tongue, two daughter cells, and nobody to man the boat",
        "If s/he asks, or (s)he does, call get_he_count.",
        "A male USB plug fits the female socket on the daughter board.",
        "[Simon] & Schuster, Procter & [Gordon], [Simon & Schuster]",
        "We saw Little Women, Mad Men, the X-Men League and Men in Black.",
        "It took 5 ms to count the human shepherds in MS Word.",
        "See https://example.org/his/wife or write to [john].king@her.example",
    ],
)
def test_what_stays(text):
    assert swapped(text) == plain(text)


def test_names_can_be_kept():
    assert (
        swapped("[Stephen King] said he would.", keep_names=True) == "Stephen King said she would."
    )


def test_partners_are_mutual_and_of_the_other_gender():
    table = partners()
    assert len(table) > 3000
    shared = origins()["Arabic"].partners.keys() & origins()["African-American"].partners
    for key, (name, sex) in table.items():
        back, other = table[name_key(name)]
        assert other != sex
        assert name_key(back) == key or name_key(name) in shared


def test_the_english_names_are_of_no_other_origin():
    english, *others = origins().values()
    assert [key for other in others for key in other.partners if key in english.partners] == []
    assert not {"jose", "ahmed", "priya", "carlos", "fatima"} & english.keys


def test_two_people_never_merge():
    single = ["abbigail", "abigale", "abbey", "abigayle", "kaylah", "kayleen", "kaylynn"]
    single = [
        name for name in single if name not in partners() and language("en").look_up(name).gender
    ]
    assert len(single) > 1
    result = swapped(", ".join(f"[{name.title()} Reed]" for name in single)).split(", ")
    assert len(set(result)) == len(single)
    assert {language("en").look_up(fold(name.split()[0])).gender for name in result} == {"male"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Hiroshi] said he would.", "Hiroko said she would."),
        ("[Kim Min-jun] came. [Kim] and [Minjun] agree.", "Kim Min-ji came. Kim and Minji agree."),
        ("[Wang Xiuying] and [Mehmet Kaya]", "Wang Zhiming and Merve Kaya"),
        ("[Kim Basinger] said she would.", "Kim Basinger said he would."),
        ("Gender: F. Sex (M/F): m, sex=f; plan F", "Gender: M. Sex (M/F): f, sex=m; plan F"),
    ],
)
def test_names_keep_their_origin_and_codes_are_swapped(text, expected):
    assert swapped(text) == expected


@pytest.mark.parametrize(
    ("name", "origin"),
    [("Katsuhiko Fujimoto", "Japanese"), ("Seok-jin Byun", "Korean"), ("Tuğrul Akın", "Turkish")],
)
def test_an_unlisted_name_takes_its_gender_from_the_pronouns(name, origin):
    assert name_key(name.split()[0]) not in partners()
    assert swapped(f"[{name}] said he would.").split()[0] in origins()[origin].female


def test_a_name_that_stays_while_its_pronouns_change_is_counted():
    [left], [unisex] = (
        swap_record([marked(f"[{n} Reed] said he would.")]) for n in ("Thrandor", "Sam")
    )
    assert (left.text, left.names_left) == ("Thrandor Reed said she would.", 1)
    assert unisex.names_left == 0


def test_renaming_changes_the_origin_and_keeps_genders_and_links():
    turkish = origins()["Turkish"]
    [[text]] = rename_record([marked("[Mary Reed] met [John Reed] and Ms. [Reed]")], turkish)
    mary, reed, _, john, again, _, _, last = text.split()
    assert (mary in turkish.female, john in turkish.male) == (True, True)
    assert reed == again == last
    assert origin_of(name_key(reed)) is turkish


def test_the_lexicon_has_plurals():
    words = vocabulary().counterparts
    assert (words["wives"], words["heroines"], words["firemen"]) == (
        "husbands",
        "heroes",
        "firewomen",
    )


_PIECES = "her his He a An King Mr Miss men ladies ma'am John James of to ' 's . , / - \" İ".split()


@given(
    st.lists(st.tuples(st.sampled_from(_PIECES), st.sampled_from(["", " ", "\n"]), st.booleans()))
)
def test_any_spans_leave_the_lines_in_place(pieces):
    text = "".join((f"[{word}]" if is_name else word) + gap for word, gap, is_name in pieces)
    assert swapped(text).count("\n") == text.count("\n")


def test_professions_are_found_in_every_form():
    finder = ProfessionFinder(["nurse", "driver", "bus driver", "attorney general"])
    text = "Nurses, a bus-driver, the nursery's DRIVER and two attorneys general"
    assert [(text[start:end], name) for start, end, name in finder.find(text)] == [
        ("Nurses", "nurse"),
        ("bus-driver", "bus driver"),
        ("DRIVER", "driver"),
        ("attorneys general", "attorney general"),
    ]


@pytest.mark.parametrize(
    ("text", "gender"),
    [("She met his aunt.", "female"), ("[John] called.", "male"), ("He and she left.", None)],
)
def test_a_record_has_the_gender_of_most_of_its_words(text, gender):
    assert main_gender([marked(text)]) == gender
