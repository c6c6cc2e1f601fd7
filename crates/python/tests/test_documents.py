"""PDF, Word and HTML as `--context`."""

from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fpdf import FPDF
from PIL import Image


@pytest.fixture
def read(command, upstream):
    def read(name):
        ran = command("ask", "What is owed?", "--context", name, "--no-cache")
        assert ran.returncode == 0, ran.stderr
        return upstream.prompts()[-1], ran.stderr

    return read


def write_pdf(name, *pages, **encryption):
    pdf = FPDF()
    pdf.set_font("Helvetica")
    for page in pages:
        pdf.add_page()
        pdf.cell(text=page) if page else pdf.image(Image.new("L", (8, 8)))
    if encryption:
        pdf.set_encryption(**encryption)
    pdf.output(name)


def test_a_pdf_gives_every_page_and_names_those_that_are_pictures(read):
    write_pdf("bill.pdf", "Café: £12", None, "Total: 30")
    prompt, notes = read("bill.pdf")
    assert "[Page 1]\nCafé: £12\n\n[Page 3]\nTotal: 30" in prompt and "were not read: 2" in notes
    write_pdf("locked.pdf", "Total: 31", owner_password="owner")
    assert "Total: 31" in read("locked.pdf")[0]


def test_a_pdfs_cells_stay_apart_however_they_are_drawn(read):
    pdf = FPDF()
    pdf.set_font("Helvetica")
    pdf.add_page()
    pdf.text(60, 20, "34")
    pdf.text(20, 20, "12")
    with pdf.rotation(90, 100, 100):
        for x, y, text in [(100, 100, "Pens"), (130, 100, "56"), (100, 110, "Ink"), (130, 110, "78")]:
            pdf.text(x, y, text)
    pdf.set_xy(20, 200)
    pdf.write_html("10<sup>3</sup>")
    pdf.image(Image.new("L", (8, 8)))
    pdf.output("table.pdf")
    prompt, notes = read("table.pdf")
    assert "34 12\nPens 56\nInk 78\n10^3" in prompt and "were not read: 1" in notes


def test_word_keeps_what_its_styles_and_signs_mean(read):
    document = docx.Document()
    paragraph = document.add_paragraph()
    paragraph.add_run("100").font.strike = True
    paragraph.add_run("secret").font.hidden = True
    for xml in [
        '<w:r {}><w:t>80</w:t><w:sym w:font="Symbol" w:char="F0A3"/><w:sym w:font="Symbol" w:char="F06D"/></w:r>',
        "<m:oMath {}><m:rad><m:radPr><m:degHide/></m:radPr><m:deg/><m:e><m:r><m:t>16</m:t></m:r></m:e></m:rad>"
        "<m:r><m:t>+2</m:t></m:r><m:d><m:e><m:r><m:t>3+4</m:t></m:r></m:e></m:d></m:oMath>",
    ]:
        paragraph._p.append(parse_xml(xml.format(nsdecls("w", "m"))))
    table = document.add_table(1, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Pens"
    table.cell(0, 2).text = "7"
    document.save("bill.docx")
    assert "~~100~~80≤μ√(16)+2(3+4)\n| | Pens | 7" in read("bill.docx")[0]


def test_word_gives_tables_and_headers_with_changes_accepted(read):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Invoice 1042"
    paragraph = document.add_paragraph("Fish & <chips>: 10")
    paragraph.add_run("3").font.superscript = True
    for change in [
        "<w:del {}><w:r><w:delText> old</w:delText></w:r></w:del>",
        '<w:ins {}><w:r><w:t xml:space="preserve"> new</w:t></w:r></w:ins>',
    ]:
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    table = document.add_table(2, 3)
    for cell, text in zip(table._cells, ["item", "note", "price", "lamp\nlarge", "", "24"], strict=True):
        cell.text = text
    document.save("bill.docx")
    prompt, _ = read("bill.docx")
    assert "Fish & <chips>: 10^3 new\n| item | note | price \n| lamp large |  | 24" in prompt
    assert "Page header:\nInvoice 1042" in prompt


def test_html_gives_what_a_browser_shows(read):
    page = "<style>p{color:red}</style><script>secret()</script><p>Café &amp; tea</p><table><tr><td>lamp<td>24</table>"
    Path("bill.html").write_bytes(page.encode("cp1252"))
    prompt, _ = read("bill.html")
    assert "Café & tea" in prompt and "| lamp | 24" in prompt and "secret" not in prompt and "color" not in prompt


def test_a_document_with_no_text_is_refused_by_name(command, upstream):
    write_pdf("scan.pdf", None, None)
    write_pdf("secret.pdf", "Total", owner_password="owner", user_password="user")
    Path("cut.pdf").write_bytes(Path("scan.pdf").read_bytes()[:300])
    Path("app.html").write_text("<div id=root></div><script>draw()</script>")
    Path("old.doc").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    docx.Document().save("empty.docx")
    for name, cure in [
        ("scan.pdf", "OCR"),
        ("secret.pdf", "password"),
        ("cut.pdf", "damaged"),
        ("app.html", "print it to PDF"),
        ("old.doc", "save it as .docx"),
        ("empty.docx", "no text"),
    ]:
        ran = command("ask", "What is owed?", "--context", name)
        assert ran.returncode == 2 and name in ran.stderr and cure in ran.stderr, ran.stderr
    assert upstream.received == []
