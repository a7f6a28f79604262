"""Documents, tag schemes, file formats and the catalogue of public corpora."""
