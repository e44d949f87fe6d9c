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
        <TextEquiv><Unicode>Wetterbuch eines Winters</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
    <TextRegion id="r3" type="paragraph">
      <Coords points="100,230 1900,230 1900,470 100,470"/>
      <TextLine id="r3l1">
        <Coords points="100,230 1900,230 1900,290 100,290"/>
        <TextEquiv><Unicode>Das Tauwetter begann mit einem warmen Regen aus Südwesten. Binnen zwei Tagen stieg das</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r3l2">
        <Coords points="100,290 1900,290 1900,350 100,350"/>
        <TextEquiv><Unicode>Wasser um sieben Fuß. Die hölzerne Brücke wurde von den treibenden Schollen</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r3l3">
        <Coords points="100,350 1900,350 1900,410 100,410"/>
        <TextEquiv><Unicode>fortgerissen. Der Müller hatte sein Korn rechtzeitig auf den Dachboden gebracht. Gott</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r3l4">
        <Coords points="100,410 1900,410 1900,470 100,470"/>
        <TextEquiv><Unicode>bewahre uns vor einer zweiten solchen Flut!</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
    <TextRegion id="r4" type="paragraph">
      <Coords points="100,500 1900,500 1900,740 100,740"/>
      <TextLine id="r4l1">
        <Coords points="100,500 1900,500 1900,560 100,560"/>
        <TextEquiv><Unicode>Im März zeigte sich an drei Abenden ein rotes Nordlicht. Die Magnetnadel schwankte</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r4l2">
        <Coords points="100,560 1900,560 1900,620 100,620"/>
        <TextEquiv><Unicode>währenddessen unruhig hin und her. Ein Geräusch hat dabei niemand von uns vernommen. Die</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r4l3">
        <Coords points="100,620 1900,620 1900,680 100,680"/>
        <TextEquiv><Unicode>Störche kehrten zehn Tage später zurück als im vorigen Frühling. Das Getreide stand zu</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r4l4">
        <Coords points="100,680 1900,680 1900,740 100,740"/>
        <TextEquiv><Unicode>Pfingsten dennoch dicht und gesund.</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
  </Page>
</PcGts>
