"""TEI, element by element: the reading is what the author last meant the page to say."""

import pytest

from famulus_pipeline_tests.corpus.archive import tei

ROUND, NOT_ROUND = "Der Mond ist rund.", "Der Mond ist nicht rund."
OTHER = "Die Erde ist groß."


@pytest.mark.parametrize(
    "word",
    [
        '<add place="margin">nicht</add>',
        '<add place="margin-left" type="note">nicht</add>',
        "<restore><del>nicht</del></restore>",
        '<del xml:id="d">nicht</del><undo target="#d"/>',
        "<subst>\n <del>sehr</del>\n <add>nicht</add>\n</subst>",
        "ni<subst>\n <del>g</del>\n <add>ch</add>\n</subst>t",
        "<restore><del>nicht</del><add>sehr</add></restore>",
        "<gloss>nicht</gloss>",
        '<title type="map">nicht</title>',
        '<seg type="description">nicht</seg>',
        '<hi rend="margin">nicht</hi>',
        "<app><lem>nicht</lem><rdg>sehr</rdg><wit>B</wit></app>",
        "<app><rdgGrp><rdg>sehr</rdg><lem>nicht</lem></rdgGrp></app>",
        "<expan>ni<am>̄</am><ex>cht</ex></expan>",
        "<cit><quote>nicht</quote> <bibl>Buch 2</bibl></cit>",
        "<abbr>nicht<expan>nicht immer</expan></abbr>",
        "<name><reg>Nirgends</reg>nicht</name>",
        'ni<g ref="char:EOLhyphen"/>\ncht',
        'ni<pc force="weak">-</pc><lb/>cht',
        '<hi>ni</hi>\n<lb break="no"/>cht',
        "<supplied>nicht</supplied>",
        "<damage><unclear>nicht</unclear></damage>",
    ],
)
def test_a_word_that_counts_stays(archive, word):
    assert archive.read({"w.xml": tei(f"<p>Der Mond ist {word} rund.</p>")}) == [NOT_ROUND]


@pytest.mark.parametrize(
    "word",
    [
        "<del>nicht</del>",
        "<del><add>nicht</add></del>",
        '<hi rend="strikethrough">nicht</hi>',
        '<hi rendition="#x">nicht</hi>',
        '<seg style="text-decoration: line-through">nicht</seg>',
        '<delSpan spanTo="#e"/>nicht <hi>sehr</hi><anchor xml:id="e"/>',
        '<add xml:id="a">nicht</add><undo target="#a"/>',
        '<mod type="del">nicht</mod>',
        "<surplus>nicht</surplus>",
        "<metamark>nicht</metamark>",
        "<index><term>nicht</term></index>",
        '<span from="#a">nicht</span>',
        '<app from="#a"><lem>ist</lem><rdg>nicht</rdg></app>',
        "<app><lem/><rdg>nicht</rdg></app>",
        "<stage>nicht</stage>",
        '<label place="margin">nicht</label>',
        '<fw type="catch">nicht</fw>',
    ],
)
def test_a_word_that_does_not_count_goes(archive, word):
    header = '<rendition xml:id="x">text-decoration: line-through</rendition>'
    assert archive.read({"w.xml": tei(f"<p>Der Mond ist {word} rund.</p>", header)}) == [ROUND]


@pytest.mark.parametrize(
    "body",
    [
        f'<p>{ROUND}<delSpan spanTo="#e"/> Er ist kalt.</p><p>Er ist da.<anchor xml:id="e"/></p>',
        f'<p>{ROUND} <delSpan spanTo="#nowhere"/>Er ist kalt.</p>',
        f'<div type="description"><desc>Er ist kalt.</desc><p>{ROUND}</p></div>',
        f'<div type="remarks"><p>{ROUND}</p></div><div type="contents"><p>Er ist da.</p></div>',
        f'<div type="translation"><p>{ROUND}</p></div>',
        f'<div type="edition"><p>{ROUND}</p></div><div type="commentary"><p>Er ist da.</p></div>',
        "<p><title>Der Mond</title> <hi>ist rund.</hi></p>",
        '<p part="I">Der Mond</p><figure><head>Er ist da.</head></figure><p part="F">ist rund.</p>',
        "<p><s><w>Der</w><w>Mond</w><w>ist</w><w>rund</w><pc>.</pc></s></p>",
        "<p>Der Mond<note>Er ist da.</note>ist rund.</p>",
    ],
)
def test_only_the_authors_sentences_are_read(archive, body):
    assert archive.read({"w.xml": tei(f"{body}<p>{OTHER}</p>")}) == [ROUND, OTHER]


@pytest.mark.parametrize(
    "words",
    [
        '<gap reason="illegible" extent="1 word"><desc>〈◊〉</desc></gap>',
        'n<gap extent="1 letter"><desc>•</desc></gap>e',
        "<unclear/>",
        '<g ref="#sign"/>',
        '<seg xml:id="a">immer</seg> <seg xml:id="b">nicht</seg><listTranspose><transpose>'
        '<ptr target="#b"/><ptr target="#a"/></transpose></listTranspose>',
    ],
)
def test_a_sentence_whose_words_are_not_known_is_dropped(archive, words):
    assert archive.read({"w.xml": tei(f"<p>Der Mond ist {words} rund. {OTHER}</p>")}) == [OTHER]


def test_one_lost_letter_and_doubtful_commas_make_no_debris(archive):
    lost, comma = '<gap extent="1 letter"><desc>•</desc></gap>', '<g ref="char:punc">▪</g>'
    body = f"<p>The moon is sm{lost}ller{comma} colder{comma} and nearer than the sun.</p>"
    assert archive.read({"w.xml": tei(body)}) == [
        "The moon is sm•ller, colder, and nearer than the sun."
    ]


def test_a_transcription_of_surfaces_is_read_where_there_is_no_text(archive):
    lines = "<zone><line>Der Mond</line><line>ist rund.</line></zone>"
    source = f'<sourceDoc><surface n="3r">{lines}</surface></sourceDoc>'
    assert archive.read({"w.xml": tei("", before_text=source)}) == [ROUND]
    assert archive.sources("printed_page") == [[("3r",)]]
    assert archive.read({"w.xml": tei(f"<p>{OTHER}</p>", before_text=source)}) == [OTHER]


def test_provenance_has_the_work_the_printed_page_and_the_zone(archive):
    header = """<fileDesc><titleStmt><title>Vom Monde</title><author><persName>
        <surname>Muster</surname><forename>N.</forename></persName></author>
        <respStmt><resp><date>2012</date></resp></respStmt></titleStmt>
        <publicationStmt><date>2021</date></publicationStmt>
        <sourceDesc><bibl><date when="1651-03">MDCLI</date></bibl></sourceDesc></fileDesc>"""
    scans = """<facsimile><surface xml:id="s"><graphic url="7.png"/>
        <zone xml:id="a" points="10,20 90,20 90,30"/><zone xml:id="b" ulx="10" uly="40" lrx="80"
        lry="50"/></surface></facsimile>"""
    body = """<pb n="xiv" facs="#s"/><p><lb facs="#a"/>Der Mond ist rund. Die Erde
        <lb facs="#b"/>ist <pb n="p. xv" facs="8.png"/><pb ed="B" n="99"/>groß.</p>"""
    assert archive.read({"w.xml": tei(body, header, scans)}) == [ROUND, OTHER]
    assert archive.sources("author", "title", "year")[0] == [("N. Muster", "Vom Monde", 1651)]
    assert archive.sources("page", "printed_page", "image", "region") == [
        [(1, "xiv", "7.png", "10,20,80,10")],
        [(1, "xiv", "7.png", "10,20,80,30"), (2, "xv", "8.png", None)],
    ]
