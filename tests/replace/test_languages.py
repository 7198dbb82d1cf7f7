import re

import pytest

from fairveil import Deidentifier
from fairveil.errors import FairveilError
from fairveil.languages import language
from fairveil.replace.grammar import all_forms, inflect

RUSSIAN, CHINESE = language("ru"), language("zh")
TEXTS = {
    "it": "Buongiorno, vorrei sapere se [Maria Okafor] ha già ricevuto la lettera della banca.",
    "nl": "Goedemorgen, ik wil graag weten of [Maria Okafor] de brief van de bank heeft gekregen.",
    "pt": "Bom dia, gostaria de saber se a [Maria Okafor] já recebeu a carta que não chegou.",
    "de": "Guten Morgen, ich möchte wissen, ob [Maria Okafor] den Brief schon bekommen hat.",
    "en": "Good morning, I would like to know whether [Maria Okafor] has had the letter.",
}


@pytest.mark.parametrize("code", TEXTS)
def test_auto_draws_from_the_pools_of_the_records_language(bench, code):
    drawn = bench.under_each_key(TEXTS[code], locale="auto")
    assert drawn == bench.under_each_key(TEXTS[code], locale=code)
    for [name] in drawn:
        assert [bench.kind(word, code) for word in name.split()] == ["female", "family"]


def test_under_dataset_scope_a_records_language_changes_no_stand_in(bench):
    names = {bench.names(text, locale="auto", scope="dataset")[0] for text in TEXTS.values()}
    assert len(names) == 1


@pytest.mark.parametrize("locale", ["auto", "ru", "zh"])
@pytest.mark.parametrize("scope", ["record", "dataset"])
def test_a_name_keeps_its_script(bench, locale, scope):
    text = "[Иван Петров], [王小明], [Tom Voss], [email=ivan.petrov@mail.ru]"
    for names in bench.under_each_key(text, locale=locale, scope=scope):
        assert re.fullmatch(r"[А-я]+ [А-я]+,[一-鿿]{3},\w+ \w+,[a-z.]+@[a-z.]+", ",".join(names))
        assert names[2].isascii()


def test_an_unknown_locale_names_the_choices():
    with pytest.raises(FairveilError, match="en, de, es, fr, it, nl, pt, ru, zh, auto"):
        Deidentifier(locale="xx")


@pytest.mark.parametrize(
    ("locale", "text", "kinds"),
    [
        ("it", "[Andrea Rossi]", ["male", "family"]),
        ("it", "la Sig.ra [Andrea Rossi]", ["female", "family"]),
        ("it", "[Giulia Dalla Costa]", ["female", "family"]),
        ("nl", "mevr. [Jan]", ["family"]),
        ("nl", "[Sanne van den Berg]", ["female", "family"]),
        ("pt", "[Joana Pereira dos Santos]", ["female", "family", "family"]),
    ],
)
def test_titles_and_particles_are_the_languages_own(bench, locale, text, kinds):
    for [name] in bench.under_each_key(text, locale=locale):
        assert [bench.kind(word, locale) for word in name.split()] == kinds


@pytest.mark.parametrize(
    ("lemma", "pool", "forms"),
    [
        ("Павел", "male", "Павел Павла Павлу Павла Павлом Павле"),
        ("Дмитрий", "male", "Дмитрий Дмитрия Дмитрию Дмитрия Дмитрием Дмитрии"),
        ("Ольга", "female", "Ольга Ольги Ольге Ольгу Ольгой Ольге"),
        ("Ксения", "female", "Ксения Ксении Ксении Ксению Ксенией Ксении"),
        ("Ильин", "family", "Ильин Ильина Ильину Ильина Ильиным Ильине Ильина Ильиной"),
        ("Панчук", "family", "Панчук Панчука Панчуку Панчука Панчуком Панчуке Панчук Панчук"),
        ("Ильич", "patronymic", "Ильич Ильича Ильичу Ильича Ильичом Ильиче Ильинична"),
    ],
)
def test_russian_declensions(lemma, pool, forms):
    forms = forms.split()
    assert [inflect(lemma, pool, form, RUSSIAN) for form in range(len(forms))] == forms


def forms_of(name, pools):
    """Return the numbers of the forms that all of the name's words can be."""
    return set.intersection(
        *[
            {
                f
                for lemma in RUSSIAN.pool(p)
                for f in range(12)
                if inflect(lemma, p, f, RUSSIAN) == w
            }
            for w, p in zip(name.split(), pools, strict=True)
        ]
    )


@pytest.mark.parametrize("scope", ["record", "dataset"])
@pytest.mark.parametrize(
    ("pools", "first_form", "names"),
    [
        (
            ("male", "patronymic", "family"),
            0,
            "Иван Петрович Смирнов,Ивана Петровича Смирнова,Ивану Петровичу Смирнову,"
            "Ивана Петровича Смирнова,Иваном Петровичем Смирновым,Иване Петровиче Смирнове",
        ),
        (
            ("family", "female", "patronymic"),
            6,
            "Вишневская Ольга Ильинична,Вишневской Ольги Ильиничны,Вишневской Ольге Ильиничне,"
            "Вишневскую Ольгу Ильиничну,Вишневской Ольгой Ильиничной",
        ),
        (("male", "family"), 0, "Барак Обама,Барака Обамы,Бараку Обаме"),
        (("male", "family"), 0, "Пётр Толстой,Петра Толстого,Петру Толстому"),
        (("female", "family"), 6, "Мария Шевчук,Марии Шевчук,Марии Шевчук,Марию Шевчук"),
    ],
)
def test_a_russian_name_keeps_its_case_and_its_person(bench, scope, pools, first_form, names):
    text = "; ".join(f"[{name}]" for name in names.split(","))
    assert set(bench.people(text, locale="ru")) == {1}
    for key in bench.keys[:3]:
        new = bench.names(text, locale="ru", scope=scope, key=key)
        for form, name in enumerate(new, first_form):
            assert form in forms_of(name, pools)
            assert [word[:3] for word in name.split()] == [word[:3] for word in new[0].split()]


def test_a_feminine_surname_is_the_same_family_but_another_person(bench):
    text = "[Олег Иванов] и [Анна Иванова]. Письмо [Ивановой], копия [Ивановым О.] и [Ане]"
    assert bench.people(text, locale="ru") == [1, 2, 2, 1, 3]
    for his, hers, dative, signed, _ in bench.under_each_key(text, locale="ru"):
        given, surname = his.split()
        assert hers.split()[1] == surname + "а"
        assert (dative, signed) == (surname + "ой", f"{surname}ым {given[0]}.")


def test_the_record_tells_a_mans_genitive_from_a_womans_name(bench):
    assert bench.people("[Александр Пушкин], стихи [Александра]", locale="ru") == [1, 1]
    assert bench.people("[Трамп], речь [Трампа]", locale="ru") == [1, 1]
    for _, hers in bench.under_each_key("[Александр Пушкин], [Александра Петрова]", locale="ru"):
        assert 6 in forms_of(hers, ("female", "family"))


def test_no_case_of_a_stand_in_is_a_word_of_the_record(bench):
    *held, free = RUSSIAN.pool("female")
    words = " ".join(all_forms(name, "female", RUSSIAN)[4] for name in held)
    [name] = bench.names(f"[Катя] {words}", locale="ru")
    assert name == free or name not in RUSSIAN.pool("female")


@pytest.mark.parametrize("scope", ["record", "dataset"])
def test_a_chinese_name_has_its_surname_first_and_no_spaces(bench, scope):
    text = "[王文华]来了。[王]先生说，[文华]和[老王]是一个人。[欧阳 雪梅]见了[约翰·史密斯]。"
    assert bench.people(text, locale="zh") == [1, 1, 1, 1, 2, 3]
    for full, surname, given, familiar, *others in bench.under_each_key(
        text, locale="zh", scope=scope
    ):
        assert (full, familiar) == (surname + given, "老" + surname)
        assert surname not in text
        for name in full, *others:
            assert name[0] in CHINESE.pool("family")
            assert name[1:] in CHINESE.pool("female") + CHINESE.pool("male")


@pytest.mark.parametrize(
    ("text", "gender"),
    [("[李一诺]女士", "female"), ("[李一诺]说她来", "female"), ("[李芳]先生", "male")],
)
def test_a_chinese_title_or_pronoun_tells_the_gender(bench, text, gender):
    for [name] in bench.under_each_key(text, locale="zh"):
        assert name[1:] in CHINESE.pool(gender)


def test_a_chinese_title_inside_a_span_stays(bench):
    full, titled = bench.names("[赵雪梅]，[赵小姐]", locale="zh")
    assert titled == full[0] + "小姐"
