<?xml version="1.0" encoding="UTF-8"?>
<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
  <Metadata>
    <Creator>model-written sample</Creator>
    <Created>2027-01-02T00:00:00</Created>
    <LastChange>2027-01-02T00:00:00</LastChange>
    <Comments>Sample text written by a language model for famulus-logic. It is no historical source.</Comments>
  </Metadata>
  <Page imageFilename="page_0002.png" imageWidth="2000" imageHeight="1200">
    <TextRegion id="r1" type="page-number">
      <Coords points="100,50 1900,50 1900,110 100,110"/>
      <TextLine id="r1l1">
        <Coords points="100,50 1900,50 1900,110 100,110"/>
        <TextEquiv><Unicode>2</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
    <TextRegion id="r2" type="header">
      <Coords points="100,140 1900,140 1900,200 100,200"/>
      <TextLine id="r2l1">
        <Coords points="100,140 1900,140 1900,200 100,200"/>
        <TextEquiv><Unicode>De maculis solaribus</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
    <TextRegion id="r3" type="paragraph">
      <Coords points="100,230 1900,230 1900,410 100,410"/>
      <TextLine id="r3l1">
        <Coords points="100,230 1900,230 1900,290 100,290"/>
        <TextEquiv><Unicode>Per totum Iunium caelum nubibus densis tectum fuit. Interea artifex novam lentem ex</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r3l2">
        <Coords points="100,290 1900,290 1900,350 100,350"/>
        <TextEquiv><Unicode>vitro purissimo polivit. Hoc instrumento etiam faculae lucidae facile cernuntur. Nulla</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r3l3">
        <Coords points="100,350 1900,350 1900,410 100,410"/>
        <TextEquiv><Unicode>earum circa polos umquam visa est.</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
    <TextRegion id="r4" type="paragraph">
      <Coords points="100,440 1900,440 1900,680 100,680"/>
      <TextLine id="r4l1">
        <Coords points="100,440 1900,440 1900,500 100,500"/>
        <TextEquiv><Unicode>Amicus noster in alia urbe easdem figuras delineavit. Tabulae eius cum nostris fere</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r4l2">
        <Coords points="100,500 1900,500 1900,560 100,560"/>
        <TextEquiv><Unicode>ubique consentiunt. Quidam philosophi haec corpora parvos planetas esse putant.</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r4l3">
        <Coords points="100,560 1900,560 1900,620 100,620"/>
        <TextEquiv><Unicode>Horologium turris meridie quattuor minutis tardius erat. Litterae de hac re ad academiam</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r4l4">
        <Coords points="100,620 1900,620 1900,680 100,680"/>
        <TextEquiv><Unicode>autumno missae sunt. Responsum ante finem anni non accepimus.</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
  </Page>
</PcGts>
