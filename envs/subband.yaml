# For `snakemake --sdm conda`: what the jobs import. A test keeps it in step with pyproject.toml.
channels:
  - conda-forge
dependencies:
  - python =3.11
  - charset-normalizer =3.5
  - imagecodecs =2025.11
  - jinja2 =3.1
  - jsonschema =4.26
  - matplotlib-base =3.11
  - nibabel =5.4
  - numpy =2.4
  - openpyxl =3.1
  - pandas =3
  - pillow =12
  - py-opencv =5.0
  - pydantic =2.14
  - pydicom =3.0.2
  - pylibjpeg =2.1
  - pylibjpeg-openjpeg =2.5
  - pywavelets =1.9
  - pyyaml =6.0.3
  - requests =2.34
  - scikit-learn =1.9
  - scipy =1.17
  - simpleitk =2.5
  - skops =0.13
  - tifffile =2026
  - tqdm =4.70
