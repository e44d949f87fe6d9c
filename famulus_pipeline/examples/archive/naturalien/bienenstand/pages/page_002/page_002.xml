<?xml version="1.0" encoding="UTF-8"?>
<!-- Sample text written by a language model for famulus-logic. It is no historical source. -->
<page n="2">
  <header>Versuche an einem Bienenstande</header>
  <p>
    Der Schwarm zog am Johannistage bei schwülem Wetter aus. Er hängte sich an den untersten
    Ast eines Birnbaumes. Der Gärtner hat ihn ohne Handschuhe in einen Strohkorb gefasst.
    Warum wurde er dabei nicht gestochen?
  </p>
  <p>
    Im August wurden sämtliche Drohnen aus dem Flugloche getrieben. Die Ernte betrug in
    diesem Sommer neunzehn Pfund Honig. Das Wachs der älteren Waben war beinahe schwarz
    geworden. Eine Maus ist während des Winters in den Kasten eingedrungen. Die Nachbarn
    schreiben den Verlust ihrer Völker dem Mehltau zu.
  </p>
</page>
