"""The headings of identifiers other than names, without case or accents."""

from fairveil.text import spans

# Neighbouring words are run together: "Date de naissance" is "datedenaissance".
_HEADINGS = {
    spans.EMAIL: "email emails courriel mel emailaddress mailaddress adressemail electronique",
    spans.IP: "ip ipaddress",
    spans.URL: "url web website",
    spans.HANDLE: "handle username screenname twitter instagram",
    spans.BIRTH_DATE: """dob birthdate dateofbirth birthday born birthyear yearofbirth ddn nele
        neele datenaissance datedenaissance datenaiss anneenaissance anneedenaissance geburtsdatum
        fechanacimiento fechadenacimiento naissance naiss birth geburtstag birthdt dtnaiss
        nacimiento nacim""",
    spans.IBAN: "iban",
    spans.NATIONAL_ID: """ssn socialsecurity nino ninumber nationalinsurance nationalid nir secu
        numss securitesociale cartevitale passport passeport cni identite idcard identitycard taxid
        itin numerofiscal nhs dni nie bsn avs niss matricule driverslicense driverslicence
        driverlicense drivinglicence permis""",
    spans.PHONE: """phone phones phonenumber telephone tel mobile cell cellphone fax gsm portable
        fixe landline msisdn whatsapp contactnumber contactno telefon telefono telefonnummer
        handy""",
    spans.CARD: """card cardnumber creditcard cc ccnum pan carte cb cvv cvc pin karte
        kartennummer tarjeta""",
    spans.ACCOUNT: """account accountnumber acct accno compte rib bban sortcode routing
        customernumber clientnumber numeroclient numclient kontonummer loanno loannumber policyno
        policynumber contractno contractnumber memberno membernumber customerno clientno numpret
        numeropret numerodepret numcontrat numerocontrat numerodecontrat ncontrat nclient
        numerodeclient numpolice numeropolice numerodepolice konto cuenta""",
    spans.ADDRESS: """address addresses addr street streetaddress adresse rue domicile postcode zip
        zipcode postalcode codepostal cp npa anschrift strasse direccion""",
}
HEADINGS = {kind: frozenset(listed.split()) for kind, listed in _HEADINGS.items()}
