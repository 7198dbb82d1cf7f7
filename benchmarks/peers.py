"""The peers, as functions from texts to spans. Presidio has each language's own spaCy model.

Run as a script, this downloads those models.
"""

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


def privacy_filter():
    """OpenAI's Privacy Filter in transformers, with the likeliest label for each token."""
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("openai/privacy-filter")
    model = AutoModelForTokenClassification.from_pretrained(tokenizer.name_or_path, dtype="float32")

    @torch.inference_mode()
    def spans(text):
        encoded = tokenizer(text, return_offsets_mapping=True, return_tensors="pt")
        offsets = encoded.pop("offset_mapping")[0].tolist()
        pairs = zip(offsets, model(**encoded).logits[0].argmax(-1).tolist(), strict=True)
        return [Span(a, b) for (a, b), n in pairs if a < b and model.config.id2label[n] != "O"]

    return lambda texts: list(map(spans, texts))


if __name__ == "__main__":
    import spacy

    for model in SPACY_MODELS.values():
        if not spacy.util.is_package(model):
            spacy.cli.download(model)
