# micromamba create -f environment.yml, then: snakemake --cores all
name: unmask
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - packaging<26
  - pip:
      - -c requirements.txt
      - -e .
