"""Things that are stated twice, or promised in the docs, stay true."""

import re
import sys
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from commands import call, subband
from subband.features.names import METHODS
from subband.files import PACKAGE, WORKFLOW
from subband.studies.options import USER_CLASSIFIERS

# A module may import from its own layer's package, and from those before it.
LAYERS = """transforms images patients cohorts features models datasets evaluation report
    studies papers comparison validation workflow launcher"""
CONDA_NAMES = {"opencv-python-headless": "py-opencv", "matplotlib": "matplotlib-base"}


def test_the_pinned_and_the_conda_versions_lie_in_the_stated_ranges():
    project = tomllib.loads((WORKFLOW / "pyproject.toml").read_text())["project"]
    ranges = {each.name.lower(): each.specifier for each in map(Requirement, project["dependencies"])}
    constraints = (WORKFLOW / "envs/constraints.txt").read_text().lower().replace("_", "-")
    pins = re.findall(r"(\S+)==([\w.]+)", constraints)
    assert [name for name, allowed in ranges.items() if name not in dict(pins) or "==" in str(allowed)] == []
    assert [(name, pin) for name, pin in pins if name in ranges and pin not in ranges[name]] == []
    environment = yaml.safe_load((WORKFLOW / "envs/subband.yaml").read_text())
    *from_conda, _, from_pip = environment["dependencies"]
    conda = dict(re.split(" =+", line) for line in [*from_conda, *from_pip["pip"]])
    wanted = {CONDA_NAMES.get(name, name): allowed for name, allowed in ranges.items() if "snakemake" not in name}
    assert set(conda) == {"python", *wanted}
    assert [name for name, allowed in wanted.items() if conda[name] not in allowed] == []
    assert environment["channels"] == ["conda-forge"]


def test_imports_run_one_way():
    layers = LAYERS.split()
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(layers)
    backwards = [
        (f"{path.parent.name}/{path.name}", imported)
        for path in PACKAGE.glob("*/**/*.py")
        for imported in re.findall(r"from subband\.(\w+)", path.read_text())
        if imported in layers[layers.index(path.relative_to(PACKAGE).parts[0]) + 1 :]
    ]
    assert backwards == []


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("launcher.cli", "numpy snakemake"), ("workflow.startup", "sklearn scipy matplotlib torch")],
)
def test_slow_libraries_are_imported_only_when_needed(module, unwanted):
    loaded = call([sys.executable, "-c", f"import sys, subband.{module}; print(*sys.modules)"]).split()
    assert set(loaded).isdisjoint(unwanted.split())


def test_the_help_names_every_method_and_classifier():
    assert {*METHODS, *USER_CLASSIFIERS} <= set(re.findall(r"\w+", subband("run", "--help")))


def test_links_in_the_docs_lead_somewhere():
    pages = [WORKFLOW / "README.md", *WORKFLOW.glob("docs/**/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http)([^)]+)", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, *link.split("#"))] == []


def leads_somewhere(page, file, *anchors):
    target = page.parent / file if file else page
    headings = re.findall(r"^#+ \[?([^\]\n]*)", target.read_text(), re.MULTILINE) if anchors else []
    return target.exists() and set(anchors) <= {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}
