import pytest

from fairveil.detect.language import VOUCHED, identify
from fairveil.io.storage.lines import read_lines

TEXTS = {
    "en": "could you send the invoice again to Giuseppe Rossi",
    "fr": "Pouvez-vous me renvoyer la facture ?",
    "de": "Vielen Dank für den schönen Urlaub.",
    "es": "¿PUEDE ENVIARME LA FACTURA OTRA VEZ?",
    "it": "Può inviarmi di nuovo la fattura?",
    "nl": "Kunt u de factuur opnieuw sturen?",
    "pt": "Pode enviar a fatura outra vez, por favor? Não chegou.",
    "ru": "Пришлите, пожалуйста, счёт ещё раз.",
    "zh": "请再发一次发票，谢谢",
    "uk": "Надішліть, будь ласка, рахунок ще раз.",
    "tr": "Faturayı tekrar gönderebilir misiniz?",
    "ja": "請求書をもう一度送ってください",
}


def test_each_text_gets_its_own_language():
    assert identify(list(TEXTS.values())) == list(TEXTS)
    assert set(TEXTS) > VOUCHED


@pytest.mark.parametrize(
    "text",
    ["", "ok", "Maria Grazia Cucinotta", "4711 0815 2342 1234", "a\ud800", "x_y.z@q.example"],
)
def test_names_numbers_and_scraps_are_in_no_language(text):
    assert identify([text, TEXTS["fr"]]) == [None, "fr"]


@pytest.mark.parametrize("code", sorted(VOUCHED | {"pl", "sv", "da", "ja", "ko", "ar"}))
def test_news_sentences(data, code):
    found = identify(read_lines(data / f"running-text/{code}.ntrex.txt.gz")[-300:])
    assert found.count(code) > 0.9 * len(found)
