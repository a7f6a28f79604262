"""One module per file format. A reader yields records as the file states them; `corpus.building` checks them."""
