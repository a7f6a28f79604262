# From the project's folder: conda env create -f environment.yml
name: keras-ner
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - -e .
