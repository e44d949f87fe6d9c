<?xml version="1.0" encoding="UTF-8"?>
<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
  <Metadata>
    <Creator>model-written sample</Creator>
    <Created>2027-01-02T00:00:00</Created>
    <LastChange>2027-01-02T00:00:00</LastChange>
    <Comments>Sample text written by a language model for famulus-logic. It is no historical source.</Comments>
  </Metadata>
  <Page imageFilename="page_0001.png" imageWidth="2000" imageHeight="1200">
    <TextRegion id="r1" type="page-number">
      <Coords points="100,50 1900,50 1900,110 100,110"/>
      <TextLine id="r1l1">
        <Coords points="100,50 1900,50 1900,110 100,110"/>
        <TextEquiv><Unicode>1</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
    <TextRegion id="r2" type="header">
      <Coords points="100,140 1900,140 1900,200 100,200"/>
      <TextLine id="r2l1">
        <Coords points="100,140 1900,140 1900,200 100,200"/>
        <TextEquiv><Unicode>A letter on a new telescope</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
    <TextRegion id="r3" type="paragraph">
      <Coords points="100,230 1900,230 1900,470 100,470"/>
      <TextLine id="r3l1">
        <Coords points="100,230 1900,230 1900,290 100,290"/>
        <TextEquiv><Unicode>The new telescope arrived by the carrier on Thursday last. Its mirror is made of copper</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r3l2">
        <Coords points="100,290 1900,290 1900,350 100,350"/>
        <TextEquiv><Unicode>and tin. One of the brass screws was broken on the road. The smith of our village has</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r3l3">
        <Coords points="100,350 1900,350 1900,410 100,410"/>
        <TextEquiv><Unicode>since supplied a better one. We have placed the stand upon a pillar in the orchard. The</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r3l4">
        <Coords points="100,410 1900,410 1900,470 100,470"/>
        <TextEquiv><Unicode>dew is very troublesome there after midnight.</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
    <TextRegion id="r4" type="paragraph">
      <Coords points="100,500 1900,500 1900,740 100,740"/>
      <TextLine id="r4l1">
        <Coords points="100,500 1900,500 1900,560 100,560"/>
        <TextEquiv><Unicode>The ring of Saturn was seen distinctly on the first clear evening. My sister counted</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r4l2">
        <Coords points="100,560 1900,560 1900,620 100,620"/>
        <TextEquiv><Unicode>five satellites without any difficulty. The smaller eyepiece gives a faint purple border</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r4l3">
        <Coords points="100,620 1900,620 1900,680 100,680"/>
        <TextEquiv><Unicode>to every object. The maker believes that the tube was bent by damp. No payment has yet</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r4l4">
        <Coords points="100,680 1900,680 1900,740 100,740"/>
        <TextEquiv><Unicode>been sent to him. When may we expect your visit?</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
  </Page>
</PcGts>
