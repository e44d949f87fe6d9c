"""What the structure and the places of regions and lines say."""

import pytest

from famulus_pipeline_tests.corpus.archive import equiv, page_xml, region

A, B, C = "Der Mond ist rund.", "Die Erde ist groß.", "Die Sonne ist heiß."
LINES = [
    "Die Planeten laufen in weiten Bahnen um die",
    "Sonne herum, und ein jeder von ihnen wird",
    "auf seinem Wege von ihr gehalten, so daß er",
    "nie in den leeren Raum hinaus fliegen oder",
    "in das Feuer der Mitte hinein stürzen und",
    "dort mit allen seinen Monden vergehen kann.",
]
WHOLE = " ".join(LINES)


def line(text, top, left=100, letter=20):
    points = f"{left},{top} {left + letter * len(text)},{top + 40}"
    return f'<TextLine><Coords points="{points}"/>{equiv(text)}</TextLine>'


def one_region(*lines):
    return page_xml(f"<TextRegion>{''.join(lines)}</TextRegion>")


def block(text, attributes=""):
    return f'<TextBlock {attributes}><TextLine><String CONTENT="{text}"/></TextLine></TextBlock>'


def alto(*blocks, before=""):
    return f"<alto>{before}<Layout><Page>{''.join(blocks)}</Page></Layout></alto>"


def test_a_line_or_region_that_was_appended_goes_to_its_place(archive):
    lines = [line(LINES[n], 50 * n) for n in (0, 1, 3, 4, 5, 2)]
    assert archive.readings(one_region(*lines)) == [WHOLE]
    assert archive.readings(page_xml(*(f"<TextRegion>{one}</TextRegion>" for one in lines))) == [
        WHOLE
    ]


def test_two_columns_in_one_region_keep_their_order(archive):
    lines = [line(text, 50 * (n % 3), 100 + 1000 * (n // 3)) for n, text in enumerate(LINES)]
    assert archive.readings(one_region(*lines)) == [WHOLE]


@pytest.mark.parametrize(
    "foot",
    [
        line("Diese Anmerkung hat kein Zeichen und steht in kleiner Schrift da.", 340, letter=13),
        line("dorr", 290, left=850),
    ],
    ids=["footnote", "catchword"],
)
def test_small_type_and_a_word_at_the_right_are_no_text(archive, foot):
    first = one_region(*(line(text, 50 * n) for n, text in enumerate([A * 2, *LINES[:5]])), foot)
    assert archive.readings(first, page_xml(region(LINES[5])))[-1].endswith(WHOLE)


def test_a_region_takes_the_role_of_the_one_around_it(archive):
    inner = region(B, attributes='type="paragraph"')
    around = f'<TextRegion type="footnote">{inner}</TextRegion><ImageRegion>{inner}</ImageRegion>'
    assert archive.readings(page_xml(region(A), around)) == [A]


def test_a_sentence_around_a_formula_that_is_only_a_picture_is_dropped(archive):
    before, after = f"{A} Die Kraft ist", "und wächst mit der Zeit."
    assert archive.readings(page_xml(region(before), "<MathsRegion/>", region(after))) == [A]
    picture = '<Illustration TYPE="formula"/>'
    assert archive.readings(alto(block(before), picture, block(after))) == [A]


def test_alto_follows_idnext_also_between_composed_blocks(archive):
    parts = block(A, 'ID="a"') + block(B, 'ID="b"')
    composed = f'<ComposedBlock ID="x">{parts}</ComposedBlock>'
    assert archive.readings(alto(composed, block(C, 'ID="c" IDNEXT="x"'))) == [C, A, B]
    ring = (
        block(A, 'ID="a" IDNEXT="c"'),
        block(B, 'ID="b" IDNEXT="a"'),
        block(C, 'ID="c" IDNEXT="b"'),
    )
    assert archive.readings(alto(*ring)) == [A, C, B]


def test_alto_orders_and_types_composed_blocks(archive):
    order = '<ReadingOrder><ElementRef REF="x"/><ElementRef REF="a"/></ReadingOrder>'
    composed = f'<ComposedBlock ID="x">{block(B)}</ComposedBlock>'
    table = f'<ComposedBlock TYPE="table">{block(C)}</ComposedBlock>'
    assert archive.readings(alto(block(A, 'ID="a"'), table, composed, before=order)) == [B, A]


def test_hocr_names_its_image_its_page_and_its_furniture(archive):
    page = f"""<meta name="ocr-system" content="engine 5"><div class="ocr_page"
        title='image "/scans/mine/7.png"; lpageno xii'>
        <div class="ocr_header"><span class="ocr_line">{B}</span>
        </div><p class="ocr_par"><span class="ocr_line">{A}</span></p>
        <p class="ocr_par"><span class="ocr_caption"><span class="ocrx_word">{C}</span></span>"""
    assert archive.read({"d/1.html": page}) == [A]
    assert archive.sources("image", "printed_page", "ocr_model") == [[("7.png", "xii", "engine 5")]]
