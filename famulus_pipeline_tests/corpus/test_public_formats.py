import pytest

from famulus_pipeline_tests.corpus.archive import equiv, page_xml, region

A, B, C = "Der Mond ist rund.", "Die Erde ist groß.", "Die Sonne ist heiß."


def test_nested_reading_order_goes_by_index_and_not_by_the_file(archive):
    order = """<ReadingOrder><OrderedGroup><OrderedGroupIndexed index="10">
        <RegionRefIndexed index="1" regionRef="a"/><RegionRefIndexed index="0" regionRef="b"/>
        </OrderedGroupIndexed><RegionRefIndexed index="2" regionRef="c"/></OrderedGroup>
        </ReadingOrder>"""
    regions = [
        region(text, attributes=f'id="{id_}"') for id_, text in zip("abc", (A, B, C), strict=True)
    ]
    assert archive.readings(page_xml(order, *regions)) == [C, B, A]


@pytest.mark.parametrize(
    "content",
    [
        "<TextLine>" + equiv(B, 'index="2"') + equiv(A, 'index="1"') + "</TextLine>",
        f"<TextLine>{equiv(A)}{equiv(B)}</TextLine>",
        f"<TextLine>{equiv(A)}</TextLine>{equiv('')}",
        f"<TextLine>{equiv('')}</TextLine>{equiv(A)}",
        f"<TextLine><Word>{equiv('Der')}</Word>{equiv(A)}</TextLine>{equiv(A)}",
        "<TextLine>" + "".join(f"<Word>{equiv(word)}</Word>" for word in A.split()) + "</TextLine>",
        f"{region(A)}{equiv(A)}",
    ],
)
def test_text_is_taken_once_from_the_level_that_has_it(archive, content):
    archive.write(page_xml(f"<TextRegion>{content}</TextRegion>"))
    archive.harvest()
    assert archive.stored()["text"].to_list() == [A]


def test_a_prefix_and_another_year_change_nothing(archive):
    page = page_xml(region(A)).replace("<", "<pc:").replace("<pc:/", "</pc:")
    assert archive.readings(page.replace("xmlns=", "xmlns:pc=").replace("2019", "2010")) == [A]


def test_tables_are_left_out_and_xpaths_reach_any_region(archive):
    page = page_xml(
        region(A),
        f"<TableRegion>{region(B)}</TableRegion>",
        region(C, attributes='type="marginalia"'),
    )
    assert archive.readings(page) == [A]
    assert archive.readings(xpath={"text": "//TextRegion[@type='marginalia']"}) == [C]


@pytest.mark.parametrize(
    ("metadata", "model"),
    [
        ('<MetadataItem type="other" name="ocr-model" value="frak-3"/>', "frak-3"),
        (
            """<MetadataItem name="recognition/text-recognition" value="ocrd-x"><Labels>
            <Label type="model" value="gt4"/></Labels></MetadataItem><MetadataItem
            name="layout/segmentation" value="y"><Labels><Label type="model" value="seg"/>
        </Labels></MetadataItem>""",
            "gt4",
        ),
        (
            "<Creator>prov=X:name=PyLaia@P:version=1:model_id=5:lm=none</Creator>",
            "PyLaia@P model_id=5",
        ),
        ("<Creator>escriptorium</Creator>", None),
    ],
)
def test_the_text_model_is_recorded_and_no_other_tool(archive, metadata, model):
    archive.write(page_xml(region(A), metadata=metadata))
    assert archive.harvest().sample["provenance"][0][0]["ocr_model"] == model


def test_struck_words_stay_in_the_text_and_leave_the_reading(archive):
    custom = 'custom="textStyle {offset:13; length:6; strikethrough:true;}"'
    line = f"<TextLine {custom}>{equiv('Der Mond ist nicht rund.')}</TextLine>"
    archive.write(page_xml(f"<TextRegion>{line}</TextRegion>"))
    assert archive.harvest().sample.select("text", "reading").row(0) == (
        "Der Mond ist nicht rund.",
        A,
    )


@pytest.mark.parametrize(("hyphen", "text"), [('<HYP CONTENT="-"/>', "run- der"), ("", "runder")])
def test_alto_joins_a_broken_word_once(archive, hyphen, text):
    first = '<String CONTENT="run" SUBS_TYPE="HypPart1" SUBS_CONTENT="runder"/>'
    second = '<String CONTENT="der" SUBS_TYPE="HypPart2" SUBS_CONTENT="runder"/>'
    archive.write(
        f"""<alto xmlns="http://www.loc.gov/standards/alto/ns-v3#"><Layout><Page><TopMargin>
        <TextBlock>
        <TextLine><String CONTENT="{B}"/></TextLine></TextBlock></TopMargin><PrintSpace><TextBlock>
        <TextLine><String CONTENT="Der Mond"/><SP/>
        <String CONTENT="ist ein"/>{first}{hyphen}</TextLine>
        <TextLine>{second}<SP/><String CONTENT="Körper."/></TextLine></TextBlock></PrintSpace>
        </Page></Layout></alto>"""
    )
    assert archive.harvest().sample.select("text", "reading").rows() == [
        (f"Der Mond ist ein {text} Körper.", "Der Mond ist ein runder Körper.")
    ]


def test_tei_gives_what_the_page_shows_and_counts_its_page_breaks(archive):
    archive.put(
        "c/work-1784.xml",
        f"""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>{C}</p></teiHeader><text><body>
        <pb/><head>Erstes Buch</head><p>Der <choice><corr>Mond</corr><sic>Mont</sic></choice> ist
        <note place="foot">{C}</note>ein run<lb break="no"/>
        der Kör<pb break="no"/><fw>Vom Monde</fw>per. {B}</p></body></text></TEI>""",
    )
    found = archive.harvest()
    assert found.sample["text"].to_list() == ["Der Mont ist ein runder Körper.", B]
    assert [[page["page"] for page in on] for on in found.sample["provenance"]] == [[1, 2], [2]]
    assert found.sample["document"][0] == "work-1784"
