<?xml version="1.0" encoding="UTF-8"?>
<!-- Sample text written by a language model for famulus-logic. It is no historical source. -->
<page n="1">
  <header>Journal d'une herborisation</header>
  <p>
    Nous sommes partis du village deux heures avant le lever du soleil. Le sentier traverse
    d'abord une forêt de hêtres très anciens. Les fougères y sont plus hautes qu'un homme.
    Notre guide portait le baromètre dans un étui de cuir. Une gentiane bleue couvrait toute
    la pente du midi. Aucun arbre ne croît au-dessus du second chalet.
  </p>
  <p>
    Le lac était encore gelé au milieu de juillet. Les bergers assurent que cette eau ne
    nourrit pas de poissons. Un orage nous a forcés de descendre avant la nuit. La récolte
    de la journée comprend quarante espèces. Trois de ces plantes manquaient au jardin de la
    ville. Les graines ont été semées dans une terre sablonneuse.
  </p>
</page>
