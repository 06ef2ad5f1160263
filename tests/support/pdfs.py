"""PDFs with text and embedded metadata, built without a library so that every object is known."""

import pypdfium2

SECRET = "CONFIDENTIAL"


def _serialize_pdf(objects, trailer=""):
    content, offsets = "%PDF-1.7\n", []
    for object_number, body in enumerate(objects, 1):
        offsets.append(len(content))
        content += f"{object_number} 0 obj\n{body}\nendobj\n"
    xref_table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    content += (
        f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{xref_table}trailer\n"
        f"<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(content)}\n%%EOF\n"
    )
    return content.encode()


def _serialize_stream(content, entries=""):
    return f"<</Length {len(content)}{entries}>>\nstream\n{content}\nendstream"


def make_pdf(pages, size=(360, 216), rotation=0, trailer=""):
    """Each page is a list of text lines. SECRET is in the title, a note and an attachment."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R/Names<</EmbeddedFiles<</Names[(a)"
        "<</Type/Filespec/F(a.txt)/EF<</F 4 0 R>>>>]>>>>>>",
        f"<</Type/Pages/Count {len(pages)}/Kids["
        + " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
        + "]>>",
        f"<</Title({SECRET})>>",
        _serialize_stream(SECRET, "/Type/EmbeddedFile"),
    ]
    for lines in pages:
        text_operators = " ".join(f"({line}) Tj 0 -30 Td" for line in lines)
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size[0]} {size[1]}]/Rotate {rotation}"
            f"/Contents {len(objects) + 2} 0 R"
            f"/Annots[<</Subtype/Text/F 2/Rect[0 0 9 9]/Contents({SECRET})>>]"
            "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
            _serialize_stream(f"BT /F 16 Tf 40 {size[1] - 50} Td {text_operators} ET"),
        ]
    return _serialize_pdf(objects, "/Info 3 0 R" + trailer)


def make_encrypted_pdf():
    """The empty password does not match these digests."""
    digests = f"/O<{'ab' * 32}>/U<{'cd' * 32}>"
    return make_pdf(
        [[]], trailer=f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4{digests}>>"
    )


def render_pdf_pages(content):
    return [page.render(200 / 72).to_pil() for page in pypdfium2.PdfDocument(content)]


HELVETICA = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"


def make_page_pdf(content, *objects, page="", catalog="", resources=HELVETICA, size=(300, 100)):
    """One page with the `content` stream. `objects` are numbered from 5."""
    return _serialize_pdf(
        [
            f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
            "<</Type/Pages/Count 1/Kids[3 0 R]>>",
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size[0]} {size[1]}]/Contents 4 0 R{page}"
            f"/Resources<<{resources}>>>>",
            _serialize_stream(content),
            *objects,
        ]
    )


def show_text(text, x=20, y=60, font_size=14):
    return f"BT /F {font_size} Tf {x} {y} Td ({text}) Tj ET "


def _make_appearance(content):
    return _serialize_stream(content, f"/Subtype/Form/BBox[0 0 150 24]/Resources<<{HELVETICA}>>")


def _make_layer(view_state, print_state):
    usage = f"/View<</ViewState/{view_state}>>/Print<</PrintState/{print_state}>>"
    return f"<</Type/OCG/Name(layer)/Usage<<{usage}>>>>"


# By feature: a PDF, and the text that a viewer shows of it.
VIEWER_CASES = {
    "annotation without the Print flag": (
        make_page_pdf(
            show_text("Witness: Maren Oakhollow"),
            _make_appearance("0 g 0 0 150 24 re f"),
            page="/Annots[<</Subtype/Square/Rect[75 54 225 78]/AP<</N 5 0 R>>>>]",
        ),
        "Witness:",
    ),
    "annotation with the NoView flag": (
        make_page_pdf(
            show_text("Page"),
            _make_appearance(show_text("Printed note", y=6)),
            page="/Annots[<</Subtype/FreeText/F 36/Rect[75 54 225 78]/AP<</N 5 0 R>>>>]",
        ),
        "Page",
    ),
    "form fields": (
        make_page_pdf(
            show_text("Name"),
            _make_appearance(show_text("Stored value", y=6)),
            "<</Subtype/Widget/FT/Tx/T(a)/V(Stored value)/Rect[75 54 225 78]/AP<</N 5 0 R>>>>",
            "<</Subtype/Widget/FT/Tx/T(b)/V(No appearance)/Rect[75 20 225 44]>>",
            page="/Annots[6 0 R 7 0 R]",
            catalog=f"/AcroForm<</Fields[6 0 R 7 0 R]/DA(/F 14 Tf 0 g)/DR<<{HELVETICA}>>>>",
        ),
        "Name Stored value No appearance",
    ),
    "layers": (
        make_page_pdf(
            f"/OC/A BDC {show_text('Printer')} EMC /OC/B BDC {show_text('Screen', y=25)} EMC",
            _make_layer("OFF", "ON"),
            _make_layer("ON", "OFF"),
            catalog="/OCProperties<</OCGs[5 0 R 6 0 R]/D<<>>>>",
            resources=f"{HELVETICA}/Properties<</A 5 0 R/B 6 0 R>>",
        ),
        "Screen",
    ),
    "UserUnit": (
        make_page_pdf(show_text("Ten points", 2, 6, 1.4), page="/UserUnit 10", size=(30, 10)),
        "Ten points",
    ),
}


def make_xfa_pdf(*, is_dynamic):
    return make_page_pdf(
        show_text("Please wait"),
        _serialize_stream("<xdp:xdp/>"),
        catalog=f"/NeedsRendering {str(is_dynamic).lower()}/AcroForm<</Fields[]/XFA 5 0 R>>",
    )


def make_unembedded_chinese_pdf(text):
    font = (
        "/Font<</F<</Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts["
        "<</Subtype/CIDFontType0/BaseFont/STSong-Light/FontDescriptor<</Flags 6>>"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 4>>>>]>>>>"
    )
    content = f"BT /F 14 Tf 20 60 Td <{text.encode('utf-16-be').hex()}> Tj ET"
    return make_page_pdf(content, resources=font)
