"""Finding what an archive says for or against a claim."""
