"""Draw Russian names of one sex and decline them, since few stand in the nominative."""

from random import Random

from faker import Faker

CASES = ("genitive", "dative", "accusative", "instrumental")
# Faker's given names are mostly old ones, and its surnames nearly all end in -ов or -ин.
_GIVEN = {
    "male": "Алексей Андрей Артём Дмитрий Иван Игорь Илья Кирилл Максим Михаил Никита Олег Роман "
    "Сергей Юрий Тимур Руслан Ринат Марат Айдар Ашот Магомед Рустам Азамат Нурлан Шамиль",
    "female": "Анна Дарья Екатерина Елена Ирина Ксения Мария Наталья Ольга Полина Светлана Юлия "
    "Татьяна Вера Надежда Алина Гульнара Эльмира Динара Зарема Карина Лилия Мадина Алсу",
}
_SHORT = {
    "male": "Саша Лёша Дима Ваня Миша Серёжа Коля Петя Паша Вова Володя Костя Витя Толя Гриша Боря "
    "Юра Рома Тёма Стас Макс Влад Гоша Федя Слава Даня Лёня Лёха Димон Серёга Санёк Андрюша",
    "female": "Маша Даша Катя Лена Оля Таня Наташа Света Ира Юля Аня Настя Ксюша Надя Люба Галя "
    "Валя Люда Лиза Соня Вика Женя Поля Варя Уля Рита Лера Тоня Анечка Леночка Катюша Танюша",
}
_SURNAMES = (
    "Шевченко Бондаренко Петренко Ткаченко Кравчук Ковальчук Савчук Мельник Коваль Бондарь Мороз "
    "Волк Заяц Кулик Шевчук Черных Седых Ким Пак Цой Ли Акопян Саркисян Оганесян Беридзе "
    "Гелашвили Шмидт Миллер Кац Фельдман Гуревич Станкевич Вишневский Покровский Белецкий "
    "Ольшанский Хабибуллин Галиев Сафин Магомедов Алиев Юсупов Ахметов Каримов"
)
# An ending, and what it becomes in each of `CASES`. The first that fits is taken.
_IN_A = "ия ии ии ию ией|я и е ю ей|ша ши ше шу шей|ка ки ке ку кой|га ги ге гу гой|"
_IN_A += "ха хи хе ху хой|а ы е у ой"
_OF_MEN = "кий кого кому кого ким|ий ия ию ия ием|й я ю я ем|ь я ю я ем|ых ых ых ых ых|"
_OF_MEN += "ич ича ичу ича ичем|ёк ька ьку ька ьком|вел вла влу вла влом|"
_MALE_SURNAMES = "ов ова ову ова овым|ев ева еву ева евым|ин ина ину ина иным|"
_FEMALE_SURNAMES = "ва вой вой ву вой|ина иной иной ину иной|ая ой ой ую ой|"
_ENDINGS = {
    ("male", False): _OF_MEN + _IN_A,
    ("male", True): _MALE_SURNAMES + _OF_MEN + _IN_A,
    ("female", False): "ь и и ь ью|" + _IN_A,
    ("female", True): _FEMALE_SURNAMES + _IN_A,
}


def decline(name: str, case: str, sex: str, *, is_surname: bool = False) -> str:
    """Put one word of a name in a case. Any case that is not in `CASES` leaves it as it is."""
    if case not in CASES:
        return name
    for ending, *forms in map(str.split, _ENDINGS[sex, is_surname].split("|")):
        if name.endswith(ending):
            return name.removesuffix(ending) + forms[CASES.index(case)]
    if sex == "female" or name[-1] in "еиоуыэю":
        return name
    return name + ("а", "у", "а", "ом")[CASES.index(case)]


def russian_name(faker: Faker, random: Random, case: str = "", sex: str = "") -> str:
    """Draw a name in one of the forms that documents and chats use."""
    sex = sex or random.choice(("male", "female"))
    given, father, surname = (
        getattr(faker, f"{part}_name_{sex}")() for part in ("first", "middle", "last")
    )
    if random.random() < 0.5:
        given = random.choice(_GIVEN[sex].split())
    if random.random() < 0.3:
        surname = random.choice(_SURNAMES.split())
        if sex == "female" and surname.endswith(("ов", "ев", "ин", "кий")):
            surname = surname[:-2] + "ая" if surname.endswith("кий") else surname + "а"
    initials = given[0] + random.choice((".", ". ")) + father[0] + "."
    given, father = decline(given, case, sex), decline(father, case, sex)
    surname = decline(surname, case, sex, is_surname=True)
    short = short_name(random, case, sex)
    forms = [(given, surname), (surname, given, father)] * 2
    forms += [(given, father, surname), (given, father), (surname, initials), (initials, surname)]
    return " ".join(random.choice([*forms, (given,), (surname,), (short,), (short, surname)]))


def short_name(random: Random, case: str = "", sex: str = "") -> str:
    sex = sex or random.choice(("male", "female"))
    return decline(random.choice(_SHORT[sex].split()), case, sex)
