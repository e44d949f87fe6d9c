<?xml version="1.0" encoding="UTF-8"?>
<!-- Sample text written by a language model for famulus-logic. It is no historical source. -->
<page n="2">
  <header>De conchis fossilibus</header>
  <p>
    Fragmentum testae in acetum acre iniectum est. Statim plurimae bullae ad superficiem
    ascenderunt. Post tres horas nihil praeter arenam in fundo vasis remansit. Silex eodem
    liquore non mutatus est.
  </p>
  <p>
    Sub radice collis fons calidus perpetuo manat. Aqua eius ramos et folia crusta alba
    obducit. Pastores greges suos inde bibere non sinunt. Optima specimina nunc in armario
    bibliothecae servantur. Pictor singula vivis coloribus diligenter expressit. Catalogus
    proxima hieme typis mandatus est.
  </p>
</page>
