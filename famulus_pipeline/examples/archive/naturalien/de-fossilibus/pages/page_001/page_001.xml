<?xml version="1.0" encoding="UTF-8"?>
<!-- Sample text written by a language model for famulus-logic. It is no historical source. -->
<page n="1">
  <header>De conchis fossilibus</header>
  <p>
    In summo monte multae conchae lapideae inventae sunt. Locus ille a mari decem dierum
    itinere distat. Saxum ex tenuibus laminis cinerei coloris constat. Operarii tabulas
    cuneis ferreis facile findunt. In una earum piscis integer cum omnibus spinis iacebat.
    Caput eius pondere terrae compressum erat.
  </p>
  <p>
    Rustici has figuras de caelo cecidisse credunt. Dentes quoque nigri in agro vicino saepe
    effodiuntur. Nullum animal nostrae regionis tam magnos habet. Unde igitur haec omnia
    venerunt?
  </p>
</page>
