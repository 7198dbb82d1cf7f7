"""The shipped detectors go on finding English names as well as release 0.1.0 did."""

import pytest

import fairveil

# The release's recall on these sentences. One missed word costs 0.002.
RELEASED = {"fast": 0.955, "balanced": 0.959, "thorough": 0.968}


@pytest.mark.parametrize("detector", RELEASED)
def test_recall_on_mail_and_web_text(detector, data, tmp_path):
    sentences = (data / "uner-ewt/en_ewt-ud-dev.iob2").read_text("utf-8").split("\n\n")
    sample = tmp_path / "sample.iob2"
    sample.write_text("\n\n".join(each for each in sentences if "B-PER" in each), "utf-8")
    result = fairveil.evaluate_detector(sample, detector=detector)
    assert result.name_words > 300
    assert result.recall >= RELEASED[detector] - 0.01
