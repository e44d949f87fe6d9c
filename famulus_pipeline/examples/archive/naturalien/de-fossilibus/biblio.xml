<?xml version="1.0" encoding="UTF-8"?>
<biblio>
  <title>De conchis fossilibus</title>
  <language>la</language>
  <note>Sample text written by a language model for famulus-logic. It is no historical source.</note>
</biblio>
