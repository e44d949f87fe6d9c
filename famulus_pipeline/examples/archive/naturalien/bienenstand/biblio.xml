<?xml version="1.0" encoding="UTF-8"?>
<biblio>
  <title>Versuche an einem Bienenstande</title>
  <language>de</language>
  <note>Sample text written by a language model for famulus-logic. It is no historical source.</note>
</biblio>
