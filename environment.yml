# From the project's folder: conda env create -f environment.yml
name: keras-ner
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - -e .
