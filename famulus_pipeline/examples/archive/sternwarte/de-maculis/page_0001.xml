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
        <TextEquiv><Unicode>De maculis solaribus</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
    <TextRegion id="r3" type="paragraph">
      <Coords points="100,230 1900,230 1900,470 100,470"/>
      <TextLine id="r3l1">
        <Coords points="100,230 1900,230 1900,290 100,290"/>
        <TextEquiv><Unicode>Maculae in sole mense Maio primum a nobis observatae sunt. Imago per tubum in chartam</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r3l2">
        <Coords points="100,290 1900,290 1900,350 100,350"/>
        <TextEquiv><Unicode>albam proiecta est. Cubiculum nigris velis undique clausum erat. Maxima omnium prope</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r3l3">
        <Coords points="100,350 1900,350 1900,410 100,410"/>
        <TextEquiv><Unicode>marginem orientalem apparuit. Figura eius singulis diebus paulatim mutabatur. Nucleus</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r3l4">
        <Coords points="100,410 1900,410 1900,470 100,470"/>
        <TextEquiv><Unicode>obscurus umbra pallidiore cinctus erat.</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
    <TextRegion id="r4" type="paragraph">
      <Coords points="100,500 1900,500 1900,680 100,680"/>
      <TextLine id="r4l1">
        <Coords points="100,500 1900,500 1900,560 100,560"/>
        <TextEquiv><Unicode>Post sex dies eadem macula ad medium discum pervenit. Ibi in tres partes inaequales</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r4l2">
        <Coords points="100,560 1900,560 1900,620 100,620"/>
        <TextEquiv><Unicode>divisa est. Duae minores ante vesperum omnino evanuerunt. Quis causam tantae mutationis</Unicode></TextEquiv>
      </TextLine>
      <TextLine id="r4l3">
        <Coords points="100,620 1900,620 1900,680 100,680"/>
        <TextEquiv><Unicode>reddere potest?</Unicode></TextEquiv>
      </TextLine>
    </TextRegion>
  </Page>
</PcGts>
