"""From the bytes of an XML file to its blocks of text, a module for each format."""
