"""Build each language's name pools and lexicon from Faker's lists.

    apt-get install wamerican wfrench wngerman wspanish witalian wdutch wbrazilian
    python scripts/build_name_pool.py FOLDER [CODE...]

They came from Faker 40.83.0 and Debian 12's word lists, which only serve to leave words out.
Stand-ins depend on every byte of these files, so a released language is never rebuilt in place.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from faker.providers.date_time import Provider as Calendar

from fairveil.languages import CODES, DEFAULT, language
from fairveil.replace.grammar import declension_of
from fairveil.text.words import fold

HOME = {
    "en": "en_US en_GB en_NZ en_IE en".split(),
    "fr": "fr_FR fr_BE fr_CH fr_CA fr_DZ".split(),
    "de": "de_DE de_AT de_CH de_LI de_LU".split(),
    "es": "es_ES es_MX es_CO es_CL es_AR es_CA".split(),
    "it": ["it_IT"],
    "nl": ["nl_NL", "nl_BE"],
    "pt": ["pt_BR", "pt_PT"],
}
ABROAD = (
    "az_AZ cs_CZ da_DK en_IN en_KE en_NG en_PK et_EE fi_FI ha_NG hr_HR hu_HU id_ID ig_NG is_IS"
    " it_IT ja_JP lt_LT lv_LV nl_BE nl_NL no_NO pl_PL pt_BR pt_PT ro_RO sk_SK sl_SI sv_SE sw tr_TR"
    " tw_GH uz_UZ vi_VN yo_NG zh_CN zh_TW zu_ZA"
).split()
# These reach far into rare and antique names, so a stand-in from them needs a second witness.
LONG_TAILED = {"en", "en_IE"}
ATTRIBUTES = {
    "female": ("first_names_female", "first_romanized_names_female"),
    "male": ("first_names_male", "first_romanized_names_male"),
    "given": ("first_names", "first_romanized_names"),
    "family": ("last_names", "last_romanized_names", "unisex_last_names", "male_last_names"),
}
DICTIONARIES = {"en": "american-english", "fr": "french", "de": "ngerman", "es": "spanish"}
DICTIONARIES |= {"it": "italian", "nl": "dutch", "pt": "brazilian"}
# Offensive, infamous, or better known as something other than a person.
UNWANTED = re.compile(
    r"nigg|negr[oa]|fag|cock|dick|fuck|fick|shit|cunt|kike|coon|gypsy|zigeun|mohr|matamoros|puta"
    r"|hitler|himmler|goebbels|stalin|mussolini|pinochet|adol(?:f|ph)|osama|jihad|isis"
    r"|^(?:jesus|christ|allah|islam|messiah|god|fanny|gaylord|hymen|dyke|kuntz|arsch|cocu"
    r"|january|april|june|july|august|monday|sunday|easter|noel|english|french|german|irish"
    r"|welsh|dutch|scot|africa|america|asia|europa|england|britain|holland|paris|london|berlin"
    r"|madrid|york|boston|dallas|houston|denver|phoenix|brooklyn|sydney|milan|orlando|lyon"
    r"|barcelona|sevilla|valencia|toledo|granada|google|siri|alexa|disney|nike|toyota|renault"
    r"|peugeot|citroen|mercedes|porsche|siemens|bosch|adidas|chanel|macron|merkel|trump|lenin"
    r"|eichmann|heydrich|manson|escobar|merah|cain|napoleon|aryan|zion|tory|arab|parisian|hoare"
    r"|lolita|madonna|santa|barbie|kermit|gollum|iago|sherlock|shawnee|taurus|venus|lammas|dow"
    r"|buick|lexus|chevrolet|guinness|hilti|avon|whitehouse|hollywood|birmingham|bristol|crete"
    r"|columbia|venice|verona|melbourne|memphis|cleveland|ceylon|zaire|essex|dijon|nile|reno|etna"
    r"|albion|dakota|manilla|odessa|arlington|bilbao|murcia|zaragoza|santander|segovia|girona"
    r"|oviedo|teruel|avila|soria|besancon|hainaut|limbourg|pechel|cornut|elver|fica|rosamel"
    r"|o(?:brien|connell|connor|donnell|neal|neill)|garica|hernadez|rodrigez|rodriquez|robt)$"
)
UNWANTED_IN = {
    "it": re.compile(
        "benito|napoleone|rembrandt|alighieri|andreotti|armani|balotelli|bergoglio|berlusconi|borgia"
        "|botticelli|buscetta|capone|carpaccio|ferragamo|ferragni|ferrara|ferrari|fibonacci|gabbana"
        "|galilei|garibaldi|gotti|gucci|jacuzzi|lamborghini|mattarella|montessori|morrocco|mozart"
        "|olivetti|pavarotti|pirelli|prada|praga|renzi|salvini|siffredi|smirnoff|udinese|versace"
    ),
    "nl": re.compile(r"\w+(?:dr|sz)|loreal"),
}
# Elsewhere these are women's names.
MALE_IN = {"it": "andrea daniele emanuele gabriele michele nicola simone".split()}
# Faker lists these for one gender only, so a pronoun must be able to overrule it.
UNISEX = set("alex charlie chris dana frankie jackie jamie jess jo lee pat sam terry toni".split())
# Its lists are short of nicknames, which they know as surnames or not at all, and have Hillary
# among the men only.
CORRECTIONS = {
    "female": "cass hillary jen meg steph sue".split(),
    "male": "art bernie bob chuck frank hank matt nick raj ray rob vlad will".split(),
}


# Faker's Russian lists lack the short forms and some names of today. A model wrote these.
RUSSIAN = {
    "female": "Алена Алиса Арина Диана Ева Инна Карина Кристина Наталия Софья Яна".split(),
    "male": """Антон Артур Вадим Владимир Даниил Евгений Иван Кирилл Константин Леонид Михаил
        Никита Николай Олег Павел Петр Руслан Семен Сергей Степан Тимофей Федор Юрий""".split(),
}
RUSSIAN_SHORT = {
    "F": "аня валя вика галя даша ира катя ксюша лена лиза люба люда маша надя настя наташа оля"
    " рита света соня таня юля",
    "M": "алеша боря ваня вася витя вова володя гоша гриша дима коля костя леша миша паша петя"
    " рома сережа толя федя юра",
    "-": "женя саша слава шура",
}
# Ordinary words, and names that few people under eighty bear.
RUSSIAN_UNWANTED = re.compile(
    "вера|надежда|любовь|роман|лев|август|ия|акулина|евпраксия|евфросиния|лукия|синклитикия"
    "|феврония|октябрина|олимпиада|агафья|марк|семен|агата|майя|хохлов|блинов|ершов|котов|волков"
    "|баранов|бобров|буров|быков|воронов|громов|дроздов|дьячков|жуков|зайцев|кабанов|казаков"
    "|козлов|комаров|комиссаров|кузнецов|кулаков|куликов|мамонтов|мельников|морозов|мясников"
    "|носков|носов|орехов|орлов|панов|петухов|поляков|попов|рогов|рожков|романов|русаков|рыбаков"
    "|соколов|стрелков|туров|цветков|шаров"
)
CHINESE_COMPOUND_SURNAMES = "欧阳 司马 上官 诸葛 东方 皇甫 尉迟 公孙 慕容 司徒 夏侯 令狐".split()
CHINESE_WORDS = "建军 玉兰 春兰 海燕 立刚 永平".split()
TRADITIONAL_SURNAMES = "張劉陳楊黃趙吳孫馬羅鄭謝許鄧馮韓蕭葉蔣蘇呂盧"


def provider(source: str) -> type:
    return import_module(f"faker.providers.person.{source}").Provider


def listed(source: str, kind: str) -> Iterator[str]:
    """Yield the Latin-script words of one of Faker's lists."""
    for attribute in ATTRIBUTES[kind]:
        names = getattr(provider(source), attribute, ())
        # Faker's base class fills a missing list with "John" and "Jane", or "Doe".
        if isinstance(names, property) or len(names) < 3:
            continue
        for name in names:
            if name.replace("'", "").isalpha() and len(name) > 1 and max(fold(name)) < "\u0250":
                yield name


@cache
def witnesses() -> dict[str, dict[str, set[str]]]:
    """Return for each folded word the sources that list it as each kind."""
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for source in [*(source for sources in HOME.values() for source in sources), *ABROAD]:
        for kind in ATTRIBUTES:
            for name in listed(source, kind):
                kinds = found[fold(name).replace("'", "")]
                kinds[kind].add(source)
                if kind != "family":
                    kinds["given"].add(source)
    for kind, names in CORRECTIONS.items():
        for name in names:
            for listing in (kind, "given"):
                found[name][listing] |= set(HOME["en"])
    return found


def code(word: str, locale: str) -> str:
    """Let the sources vote on role and gender. Those of the locale itself count fourfold."""
    if word in MALE_IN.get(locale, ()):
        return "GM"
    kinds = witnesses()[word]
    votes: Counter[str] = Counter()
    for kind, sources in kinds.items():
        for source in sources:
            # The long English list has most surnames as given names, and Mary among the men.
            is_noisy = source == "en" and kind != "family"
            votes[kind] += (4 if source in HOME[locale] and not is_noisy else 1) * (2 - is_noisy)
    role = "g" if votes["given"] > votes["family"] else "s"
    if not (votes["given"] and votes["family"]):
        role = role.upper()
    gender = max(("female", "male"), key=votes.__getitem__)
    share = votes[gender] / (votes["female"] + votes["male"] or 1)
    if share >= 0.88 and len(kinds[gender]) > 1 and word not in UNISEX:
        return role + gender[0].upper()
    return role + (gender[0] if share > 0.6 else "-")


@cache
def dictionary(locale: str) -> frozenset[str]:
    return frozenset(Path("/usr/share/dict", DICTIONARIES[locale]).read_text("utf-8").split())


@cache
def ordinary_words(locale: str) -> frozenset[str]:
    """Return the folded words that no stand-in may be. English turns up in every language."""
    places = import_module("faker.providers.address.en_US").Provider
    local = import_module(f"faker.providers.address.{HOME[locale][0]}").Provider
    words = {word for word in dictionary(locale) | dictionary("en") if word.islower()}
    if locale == "es":
        words |= {word + plural for word in dictionary(locale) for plural in ("s", "es")}
    words |= {country.capital for country in Calendar.countries}
    words |= {*places.countries, *places.states, *local.countries}
    own = language(locale)
    titles = own.plain_titles | own.titles_that_are_names
    return frozenset(map(fold, words)) | titles | own.particles | own.suffixes


def is_stand_in(name: str, source: str, locale: str, kind: str) -> bool:
    word = fold(name)
    if not (re.fullmatch("[a-z]{3,11}", word) and name.istitle() and len(name) == len(word)):
        return False
    if word in ordinary_words(locale) or UNWANTED.search(word) or word.startswith("mc"):
        return False
    if locale in UNWANTED_IN and UNWANTED_IN[locale].fullmatch(word):
        return False
    kinds = witnesses()[word]
    # The dictionary is no witness for men: it would vouch for "Polk" and "Pershing".
    is_in_dictionary = kind != "male" and name in dictionary("en")
    if source in LONG_TAILED and len(kinds[kind]) < 2 and not is_in_dictionary:
        return False
    role, gender = code(word, locale)
    if kind == "family":
        # German capitalises its nouns, so its ordinary words are not all in lower case.
        return role in "sS" and not (locale == "de" and name in dictionary("de"))
    is_clear = gender == kind[0].upper() or not kinds["male" if kind == "female" else "female"]
    return role in "gG" and is_clear and word not in UNISEX


def build_pool(locale: str, kind: str) -> list[str]:
    names: dict[str, str] = {}
    for source in HOME[locale]:
        for name in listed(source, kind):
            if is_stand_in(name, source, locale, kind) and (locale != "en" or name.isascii()):
                # Some lists have lost their accents: a spelling that kept them wins.
                known = names.get(fold(name))
                if known is None or (locale == "es" and known.isascii()):
                    names[fold(name)] = name
    return [names[word] for word in sorted(names)]


def latin(locale: str) -> dict[str, list[str]]:
    """A lexicon other than the English one lists only where it differs."""
    files = {kind: build_pool(locale, kind) for kind in ("female", "male", "family")}
    codes = {word: code(word, locale) for word in witnesses()}
    lines = [f"{w} {c}" for w, c in codes.items() if locale == DEFAULT or c != code(w, DEFAULT)]
    return files | {"lexicon": lines}


def russian() -> dict[str, list[str]]:
    """A pool has nominatives, and for surnames and patronymics the man's."""
    lists = provider("ru_RU")
    given = {kind: {*getattr(lists, f"first_names_{kind}"), *RUSSIAN[kind]} for kind in RUSSIAN}
    lexicon = {fold(name): f"G{kind[0].upper()}" for kind in given for name in given[kind]}
    lexicon |= {fold(w): f"G{c}" for c, words in RUSSIAN_SHORT.items() for w in words.split()}
    # The list of men reaches far back, so a name must also have given a patronymic.
    fathers = {re.sub("[ьи]?[ое]вич$", "", name) for name in lists.middle_names_male}
    men = {name for name in given["male"] if re.sub("и?й$|ь$", "", name) in fathers}
    # Surnames of other declensions, from the Ukrainian ones that Russian spells alike.
    others = [
        name
        for name in provider("uk_UA").last_names_male
        if re.fullmatch("[А-ЗК-Я][а-зк-я]+(?:ченко|ренко|чук)", name)
    ]
    pools = {
        "female": given["female"],
        "male": men | {*RUSSIAN["male"]},
        "family": {*lists.last_names_male, *others},
        "patronymic": {name for name in lists.middle_names_male if name.endswith("вич")},
    }
    return {"lexicon": [f"{word} {letters}" for word, letters in lexicon.items()]} | {
        kind: [
            name
            for name in names
            if declension_of(name.lower(), kind, language("ru"))
            and not ("ё" in name or RUSSIAN_UNWANTED.fullmatch(name.lower()))
        ]
        for kind, names in pools.items()
    }


def chinese() -> dict[str, list[str]]:
    """Faker has few given names, so the pools combine their characters, as parents do.

    A single character is too often an ordinary word to stand for a given name.
    """
    lists = provider("zh_CN")
    surnames = list(lists.last_names)  # the commonest first
    lexicon = {name: "S-" if rank < 200 else "s-" for rank, name in enumerate(surnames)}
    lexicon |= dict.fromkeys([*CHINESE_COMPOUND_SURNAMES, *TRADITIONAL_SURNAMES], "S-")
    files = {"family": surnames[:150]}
    for kind, firsts, lasts in [
        ("female", "秀玉桂淑丽春海雪慧晓", "英兰珍梅芳娟华燕玲萍婷琴莉颖琳"),
        ("male", "建志文俊振永立伟晓子", "军强平峰辉杰涛刚鹏斌宇浩凯勇波"),
    ]:
        known = [name for name in getattr(lists, f"first_names_{kind}") if len(name) == 2]
        files[kind] = [
            first + last for first in firsts for last in lasts if first + last not in CHINESE_WORDS
        ]
        lexicon |= dict.fromkeys([*known, *files[kind]], f"g{kind[0]}")
    return files | {"lexicon": [f"{word} {letters}" for word, letters in lexicon.items()]}


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the name pools and the lexicons.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("codes", nargs="*", default=CODES)
    arguments = parser.parse_args()
    for locale in arguments.codes:
        files = latin(locale) if locale in HOME else {"ru": russian, "zh": chinese}[locale]()
        (arguments.folder / locale).mkdir(parents=True, exist_ok=True)
        for stem, lines in files.items():
            text = "\n".join(sorted(lines, key=None if stem == "lexicon" else fold)) + "\n"
            (arguments.folder / locale / f"{stem}.txt").write_text(text, "utf-8", newline="\n")
            print(f"{locale}/{stem}: {len(lines):,}")


if __name__ == "__main__":
    main()
