"""The words in a column's name, and whether they say that it identifies the rows."""

import re
from functools import lru_cache


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ID = words(
    "id uid uuid pid identifier mrn ssn seqn zip zipcode postcode plz fips eid iid sid rid barcode "
    "identifiant kennung idno idnum idnr pidp hhidpn lfdn"
)
PERSON = words(
    "participant subject subj sub usubj patient pat pt respondent resp person individual user "
    "customer client student employee animal mouse rat pp ppt ppn vp vpn proband probanden "
    "versuchsperson teilnehmer patienten sujet paciente child infant pupil volunteer mrn nhs "
    "hospital"
)
THING = words("case record sample specimen donor account postal phone chart tag probe hh fam")
COUNTER = words(
    "no nr num number nummer numero n° nº index idx row rownames rowname obs observation code key "
    "serial seq lfd unnamed name # sl código codigo"
)
_JOINED = re.compile(r"(.{2,}?)(id|no|nr|num|number|nummer|code)")
_STEMS = PERSON | THING | COUNTER | words("school family household study site merge unique")


@lru_cache(maxsize=4096)
def tokens(name: str) -> tuple[str, ...]:
    """A name's words: "PatientID", "patient_id" and "patientid" have the same two."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    found = re.findall(r"n[°º]|[^\W\d_]+|\d\d+|#", spaced)
    joined = _JOINED.fullmatch(found[0]) if len(found) == 1 else None
    return joined.groups() if joined and joined[1] in _STEMS else tuple(found)


def names_rows(name: str) -> bool:
    """Whether a column of this name would say who or what each row is."""
    parts = tokens(name)
    tagged = bool(parts) and (parts[-1] in ID or bool(re.match(r"(?i)id[_ .]", name)))
    return tagged or (bool(parts) and {*parts} <= ID | PERSON | THING | COUNTER)
