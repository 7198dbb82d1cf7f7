"""Presidio as a function from texts to spans, with each language's own spaCy model."""

from functools import cache

from fairveil.text.spans import Span

SPACY_MODELS = {
    "en": "en_core_web_lg",
    **{code: f"{code}_core_news_md" for code in ("fr", "de", "es", "it", "nl", "pt")},
    "ru": "xx_ent_wiki_sm",
    "zh": "zh_core_web_md",
}


@cache
def presidio(language: str = "en"):
    from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    models = SpacyNlpEngine([{"lang_code": language, "model_name": SPACY_MODELS[language]}])
    engine = BatchAnalyzerEngine(AnalyzerEngine(nlp_engine=models, supported_languages=[language]))

    def find(texts):
        # Persons only: its e-mail recogniser would download a suffix list.
        results = engine.analyze_iterator(texts, language, entities=["PERSON"], batch_size=64)
        return [sorted(Span(r.start, r.end) for r in result) for result in results]

    return find
