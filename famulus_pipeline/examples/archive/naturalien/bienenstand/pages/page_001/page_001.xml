<?xml version="1.0" encoding="UTF-8"?>
<!-- Sample text written by a language model for famulus-logic. It is no historical source. -->
<page n="1">
  <header>Versuche an einem Bienenstande</header>
  <p>
    Der gläserne Stock wurde im April an das Fenster der Gartenstube gestellt. Das Volk
    bestand aus ungefähr sechstausend Arbeiterinnen. Die Königin war mit einem Tropfen roter
    Farbe gezeichnet. Sie legte an warmen Tagen mehr als zweihundert Eier. Die ersten Maden
    schlüpften am vierten Morgen aus.
  </p>
  <p>
    Eine Schale mit Zuckerwasser stand hinter der Scheune im Grase. Schon nach einer
    Viertelstunde hatte eine einzelne Biene das Futter entdeckt. Gegen Mittag war das Gefäß
    völlig geleert. Ein Teller mit Salzlösung blieb bis zum Abend unberührt.
  </p>
</page>
