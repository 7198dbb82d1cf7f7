import io
import random
import shutil
import subprocess
from functools import cache

import numpy as np
import pypdf
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFont
from pypdf.annotations import FreeText, Link, Text
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import fairveil
from fairveil import FairveilError

LINE = "Please ask Maria Okafor about the invoice."
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")


@cache
def engine():
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Det.limit_side_len": 32})


def seen(image):
    return " ".join(engine()(image.convert("RGB")).txts or ())


def rendered(path, page=0):
    return pypdfium2.PdfDocument(path)[page].render(2).to_pil()


def poppler(path):
    return subprocess.check_output(["pdftotext", path, "-"], text=True)


def everything(path):
    """Every object of the file, with its streams decoded."""
    reader = pypdf.PdfReader(path)
    objects = [reader.get_object(number) for number in reader.xref[0]]
    streams = [each.get_data() for each in objects if hasattr(each, "get_data")]
    return repr(objects) + b"".join(streams).decode("latin-1")


def picture(text=LINE, mode="RGB"):
    image = Image.new("RGB", (700, 70), "white")
    ImageDraw.Draw(image).text((20, 15), text, "black", font_size=30)
    return image.convert(mode)


def saved(image, format, **options):
    image.save(stream := io.BytesIO(), format, **options)
    return stream.getvalue()


def pdf(*pages):
    canvas = Canvas(stream := io.BytesIO(), pagesize=(320, 140), invariant=True)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def written(text=LINE):
    return lambda canvas: canvas.drawString(20, 100, text)


def scanned(canvas):
    canvas.drawImage(ImageReader(picture()), 10, 60, 300, 30)


@needs_poppler
def test_a_pdf_keeps_its_other_words_and_has_one_stand_in_for_a_person(treat):
    result = treat("a.pdf", pdf(written(), written("Then Okafor paid it.")))
    first, second = (page.split() for page in poppler(result.path).split("\f")[:2])
    assert first[:2] + first[4:] == ["Please", "ask", "about", "the", "invoice."]
    assert second == ["Then", first[3], "paid", "it."]
    assert "Okafor" not in everything(result.path) + " ".join(first)
    assert seen(rendered(result.path)).replace(" ", "") == "".join(first)
    assert pypdf.PdfReader(result.path).pages[0].extract_text().split() == first


def test_a_page_is_the_same_but_for_the_replaced_words(treat):
    def draw(canvas):
        written()(canvas)
        canvas.setFillColorRGB(0.2, 0.4, 0.8)
        canvas.rect(20, 20, 200, 40, fill=True)

    data = pdf(draw)
    result = treat("a.pdf", data)
    old, new = (np.asarray(rendered(each), int)[:280, :640] for each in (data, result.path))
    differs = np.abs(old - new).max(axis=2) > 200
    assert differs[55:90, 160:310].sum() > 100
    differs[55:90, 160:310] = False
    assert differs.sum() < 50


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_the_words_of_a_turned_page_are_painted_where_they_are(treat, rotation):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf(written())))
    writer.pages[0].rotate(rotation).cropbox.lower_left = (10, 30)
    writer.write(stream := io.BytesIO())
    result = treat("a.pdf", stream.getvalue(), strategy="token")
    upright = rendered(result.path).rotate(rotation, expand=True)
    assert seen(upright).split() == "Please ask ENTNAME about the invoice.".split()


@needs_poppler
def test_what_a_black_box_covers_is_gone_whatever_it_is(treat):
    def draw(canvas):
        written()(canvas)
        canvas.drawString(20, 50, "Okafor has leukaemia")
        canvas.rect(15, 44, 150, 18, fill=True)

    result = treat("a.pdf", pdf(draw), strategy="token")
    assert poppler(result.path).split() == "Please ask ENTNAME about the invoice.".split()


def test_nobody_is_left_around_the_pages(treat, letter):
    def draw(canvas):
        written()(canvas)
        canvas.acroForm.textfield(name="surname", value="Whitlock", x=20, y=10, height=20)
        canvas.acroForm.textfield(name="item", value="Router", x=170, y=10, height=20)

    writer = pypdf.PdfWriter(io.BytesIO(pdf(draw)), incremental=True)
    writer.add_metadata({"/Author": "Daniel Whitlock", "/Title": "Letter to Maria Okafor"})
    part = writer.add_outline_item(title="Part one", page_number=0)
    writer.add_outline_item(title="Fees of Okafor", page_number=0, parent=part)
    writer.add_attachment("Maria Okafor.docx", letter)
    writer.add_attachment("tool.exe", b"MZ\0Okafor")
    for note in (
        Text(rect=(280, 110, 300, 130), text="Call Okafor", title_bar="Daniel Whitlock"),
        FreeText(rect=(20, 50, 200, 70), text="Seen by Daniel Whitlock"),
        Link(rect=(20, 95, 90, 110), url="mailto:maria.okafor@corp.com"),
    ):
        writer.add_annotation(0, note)
    writer.write(stream := io.BytesIO())
    result = treat("a.pdf", stream.getvalue(), strategy="token")
    reader = pypdf.PdfReader(result.path)
    assert (reader.metadata.title, reader.metadata.author) == ("Letter to ENTNAME", "ENTNAME")
    assert [reader.outline[0].title, reader.outline[1][0].title] == ["Part one", "Fees of ENTNAME"]
    assert list(reader.attachments) == ["ENTNAME.docx"]
    assert "Attachments removed: 1." in result.summary.notices
    text = everything(result.path) + seen(rendered(result.path)) + reader.pages[0].extract_text()
    assert all(kept in text for kept in ("Call ENTNAME", "Router", "mailto:"))
    assert not any(name in text.lower() for name in ("okafor", "whitlock"))


@needs_poppler
def test_a_scan_is_read_painted_and_made_searchable(treat):
    result = treat("a.pdf", pdf(scanned), strategy="token")
    expected = "Please ask ENTNAME about the invoice.".split()
    assert poppler(result.path).split() == seen(rendered(result.path)).split() == expected


def test_letters_that_are_only_outlines_are_read(treat):
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.patches import PathPatch
    from matplotlib.textpath import TextPath

    figure = Figure(figsize=(6, 1))
    outlines = TextPath((10, 30), LINE, size=16)
    figure.add_artist(PathPatch(outlines, color="black", linewidth=0, transform=None))
    with rc_context():
        figure.savefig(stream := io.BytesIO(), format="pdf")
    assert "Okafor" in seen(rendered(stream.getvalue()))
    result = treat("a.pdf", stream.getvalue(), strategy="token")
    assert seen(rendered(result.path)).split() == "Please ask ENTNAME about the invoice.".split()


@pytest.mark.parametrize(
    ("name", "mode", "turn"),
    [("a.png", "RGBA", 0), ("a.png", "P", 180), ("a.jpg", "RGB", 90), ("a.tif", "1", 270)],
)
def test_a_picture_loses_its_names_and_its_exif(treat, name, mode, turn):
    exif = Image.Exif()
    exif[0x013B] = "Daniel Whitlock"
    format = Image.registered_extensions()[name[1:]]
    data = saved(picture(mode=mode).rotate(turn, expand=True), format, exif=exif)
    assert b"Whitlock" in data
    result = treat(name, data, strategy="token")
    image = Image.open(result.path)
    assert image.format == format
    assert b"Whitlock" not in result.everything()
    text = seen(image.rotate(-turn, expand=True))
    assert text.split() == "Please ask ENTNAME about the invoice.".split()


@pytest.mark.parametrize(
    "text", ["Анна Карпова", "Пожалуйста, позвоните Марии.", "Call Карпова now"]
)
def test_a_line_in_a_script_that_is_not_read_is_erased(treat, text):
    from matplotlib.font_manager import findfont

    image = Image.new("RGB", (700, 70), "white")
    font = ImageFont.truetype(findfont("DejaVu Sans"), 26)
    ImageDraw.Draw(image).text((20, 15), text, "black", font=font)
    result = treat("a.png", saved(image, "PNG"))
    assert np.asarray(Image.open(result.path)).min() == 255
    assert "Lines in pictures that were illegible, and erased: 1." in result.summary.notices


def test_each_page_of_a_tiff_is_treated(treat):
    data = saved(picture(), "TIFF", append_images=[picture("Then Okafor paid it.")])
    image = Image.open(treat("a.tiff", data, strategy="token").path)
    image.seek(1)
    assert image.n_frames == 2
    assert seen(image).split() == ["Then", "ENTNAME", "paid", "it."]


def illustrated():
    import docx

    document = docx.Document()
    document.add_paragraph("Ask Daniel Whitlock.")
    document.add_picture(io.BytesIO(saved(picture(), "PNG")))
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def picture_in(path):
    import docx

    document = docx.Document(path)
    [part] = document.part.package.image_parts
    return document.paragraphs[0].text, seen(Image.open(io.BytesIO(part.blob)))


def test_a_picture_in_a_document_is_painted_and_stays_so_in_a_restore(treat):
    result = treat("a.docx", illustrated(), strategy="token")
    painted = "Please ask ENTNAME about the invoice."
    assert picture_in(result.path) == ("Ask ENTNAME.", painted)
    assert picture_in(result.restored()) == ("Ask Daniel Whitlock.", painted)


def test_a_restore_copies_a_pdf_and_says_so(treat, tmp_path):
    result, back = treat("a.pdf", pdf(written(), written()), key="k" * 32), tmp_path / "back.pdf"
    summary = fairveil.restore_file(result.path, back, vault=result.vault, key="k" * 32)
    assert back.read_bytes() == result.path.read_bytes()
    assert summary.notices == (
        "PDFs and pictures that were copied, as they cannot be restored: 1.",
    )


def test_all_pictures_can_be_removed(treat):
    assert picture_in(treat("a.docx", illustrated(), remove_pictures=True).path)[1] == ""
    result = treat("a.pdf", pdf(scanned), remove_pictures=True)
    assert np.asarray(rendered(result.path)).min() == 255
    assert "Pictures removed: 1." in result.summary.notices
    with pytest.raises(FairveilError, match="is a picture"):
        treat("a.png", saved(picture(), "PNG"), remove_pictures=True)


def test_one_key_gives_the_same_bytes(treat):
    data = pdf(written())
    assert treat("a.pdf", data).everything() == treat("a.pdf", data).everything()


def test_what_cannot_be_treated_is_named_and_the_rest_is_done(tmp_path):
    (folder := tmp_path / "in").mkdir()
    locked = pypdf.PdfWriter(clone_from=io.BytesIO(pdf(written())))
    locked.encrypt("a password")
    locked.write(folder / "locked.pdf")
    long = pypdf.PdfWriter()
    for _ in range(5001):
        long.add_blank_page(10, 10)
    long.write(folder / "long.pdf")
    (folder / "good.pdf").write_bytes(pdf(written()))
    (folder / "cut.pdf").write_bytes(pdf(written())[:300])
    (folder / "cut.png").write_bytes(saved(picture(), "PNG")[:300])
    Image.new("1", (9000, 9000)).save(folder / "huge.png")
    summary = fairveil.Deidentifier(detector="fast").file(folder, tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["good.pdf"]
    reasons = {"locked.pdf": "encrypted", "long.pdf": "5,000 pages", "cut.pdf": "damaged"}
    for name, reason in (reasons | {"cut.png": "damaged", "huge.png": "pixels"}).items():
        assert any(name in line and reason in line for line in summary.left_out)


def test_a_damaged_pdf_gives_a_result_or_a_clear_error(treat):
    rng, data, refused = random.Random(0), pdf(written()), 0
    for _ in range(20):
        damaged = bytearray(data)
        for at in rng.sample(range(len(data)), 12):
            damaged[at] = rng.randrange(256)
        try:
            assert "Okafor" not in everything(treat("a.pdf", bytes(damaged)).path)
        except FairveilError:
            refused += 1
    assert 0 < refused < 20
