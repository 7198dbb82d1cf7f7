"""Read the label schemes of named-entity models and corpora."""

import re

from fairveil.kinds import KINDS
from fairveil.text.words import fold

IDENTIFIER = "identifier"
"""The output for any of `IDENTIFIER_TYPES`. A number may be surely one, and of no sure kind."""
IDENTIFIER_TYPES = (
    *("address", "phone", "account", "national_id", "card", "secret", "username", "birth_date"),
    *("email", "device_id", "vehicle_id"),
)
ENTITY_TYPES = (
    *("person", "place", "organisation", "other"),
    *IDENTIFIER_TYPES,
    *(IDENTIFIER, "date", "age", "hospital"),
)
"""What the built-in models label, in the order of their outputs."""

_PREFIX = re.compile(r"^(?:[bielsu][-_])?(?:private_)?")
# "person-artist", "pers.ind", and "PER-B", which has its position last.
_SUBTYPE = re.compile(r"(?:per|pers|person)[-.:/]")
_LABELS = {
    "": "o",
    "person": """per pers person personne persona pessoa prs psn personname name fullname firstname
        givenname forename middlename lastname surname familyname maidenname nickname namestudent
        patient patientname staff doctor doctorname hcw""",
    "place": "loc location gpe fac place city",
    "organisation": "org organisation organization corporation company companyname",
    "address": """address streetaddress street buildingnum buildingnumber secondaryaddress zip
        zipcode postcode""",
    "email": "email emailaddress",
    "phone": "phone phonenum phonenumber telephonenum",
    "url": "url urlpersonal",
    "ip": "ip ipaddress ipv",
    "iban": "iban ibancode",
    "card": "card creditcard creditcardnumber",
    "account": "account accountnum accountnumber",
    "national_id": """nationalid ssn usssn socialnum taxnum idcardnum passport passportnum
        driverlicense driverlicensenum""",
    "birth_date": "dob dateofbirth birthdate",
    "date": "date",
    "age": "age",
    "hospital": "hospital",
    "device_id": "deviceid imei phoneimei macaddress serialnumber",
    "vehicle_id": "vehicleid vin vehiclevin vehiclevrm licenseplate",
    IDENTIFIER: "identifier",
    "secret": "secret password pin apikey",
    "username": "username",
}
_KINDS = {label: kind for kind, labels in _LABELS.items() for label in labels.split()} | {"": ""}


def entity_type(label: str) -> str:
    """Map a label such as ``B-PER`` or ``private_address`` to our kind, "other", or "" for none."""
    bare = _PREFIX.sub("", fold(label))
    if bare in KINDS:
        return bare
    return "person" if _SUBTYPE.match(bare) else _KINDS.get(re.sub(r"[^a-z]", "", bare), "other")
