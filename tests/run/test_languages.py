import io

import pytest

import fairveil

ENGLISH = "Please ask Maria Okafor whether the parcel has arrived."
GERMAN = "Bitte fragen Sie Frau Maria Okafor, ob das Paket schon angekommen ist."
POLISH = "Proszę zapytać, czy paczka już dotarła do naszego biura w tym tygodniu."


def summary_of(texts, **options):
    job = fairveil.Deidentifier(detector="fast", key="sixteen bytes or more", **options)
    return job.file(io.StringIO("\n\n".join(texts)), io.BytesIO(), format="text")


def test_the_summary_gives_each_share_and_warns_of_an_untrained_language():
    summary = summary_of([ENGLISH, POLISH, ENGLISH, ENGLISH])
    assert summary.languages == {"en": 0.75, "pl": 0.25}
    [notice] = summary.notices
    assert "not trained on (pl)" in notice
    with pytest.warns(UserWarning, match=r"not trained on \(pl\)"):
        fairveil.deidentify(POLISH, detector="fast")


def test_the_automatic_locale_is_suggested_for_made_up_names_in_another_language():
    [notice] = summary_of([ENGLISH, GERMAN], locale="en").notices
    assert "in de: --locale auto" in notice


@pytest.mark.parametrize("options", [{"locale": "auto"}, {"locale": "de"}, {"strategy": "token"}])
def test_it_is_not_suggested_where_it_would_change_nothing(options):
    assert summary_of([GERMAN], **options).notices == ()
