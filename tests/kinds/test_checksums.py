"""A valid number is found, and its stand-in passes the same check, as python-stdnum judges it."""

from importlib import import_module
from random import Random
from string import ascii_uppercase, digits

import pytest

from fairveil import Deidentifier

# "#" is a digit, "@" a letter and "?" either.
LAYOUTS = [
    ("fr.nir", "NIR", "1 ## 0# ## ### ### ##"),
    ("ch.ssn", "AHV", "756.####.####.##"),
    ("be.nn", "", "8#.0#.1#-###.##"),
    ("es.dni", "", "########@"),
    ("es.nie", "", "Y#######@"),
    ("it.codicefiscale", "", "@@@@@@##C1#@###@"),
    ("de.idnr", "tax id", "###########"),
    ("gb.nhs", "NHS number", "### ### ####"),
    ("ca.sin", "social security number", "4## ### ###"),
    ("br.cpf", "", "###.###.###-##"),
    ("cn.ric", "", "110105198#0#1####?"),
    ("se.personnummer", "", "8#0#1#-####"),
    ("fi.hetu", "", "1#0###-###?"),
    ("fi.hetu", "", "1#0#0#A###?"),
    ("kr.rrn", "", "8#0#1#-1######"),
    ("cl.rut", "", "1#.###.###-?"),
    ("cl.rut", "", "7.###.###-?"),
    ("ar.cuit", "", "20-########-#"),
    ("mx.curp", "", "@O@@8#0#1#MDFRRN0#"),
    ("pt.cc", "", "######## # Z@#"),
    ("luhn", "card", "4### #### #### ####"),
    ("luhn", "card", "37## ###### #####"),
    ("us.rtn", "routing number", "0########"),
    ("imei", "IMEI", "35#############"),
    ("iban", "", "DE## #### #### #### #### ##"),
    ("iban", "", "GB## @@@@ #### #### #### ##"),
    ("iban", "", "ES## #### #### #### #### ####"),
    ("iban", "", "NO## #### #### ###"),
]
ALPHABETS = {"#": digits, "@": ascii_uppercase, "?": digits + ascii_uppercase}


@pytest.fixture(scope="module")
def hide():
    return Deidentifier(kinds="national_id,card,iban,account,device_id", key="k" * 16)


@pytest.mark.parametrize(("module", "cue", "layout"), LAYOUTS)
def test_a_stand_in_passes_the_check_that_its_original_did(hide, module, cue, layout):
    check, random, numbers = import_module(f"stdnum.{module}").is_valid, Random(layout), []

    def is_valid(number):
        return check(number.replace(" ", "") if module == "luhn" else number)

    while len(numbers) < (3 if module == "iban" else 15):
        number = "".join(random.choice(ALPHABETS.get(mark, mark)) for mark in layout)
        numbers += [number] * is_valid(number)
    lead = f"{cue}: " if cue else "It reads "
    for old, text in zip(numbers, hide([lead + number for number in numbers]), strict=True):
        new = text.removeprefix(lead)
        assert (new != old, len(new), is_valid(new)) == (True, len(old), True), (old, new)
