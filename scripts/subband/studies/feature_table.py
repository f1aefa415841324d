"""features.csv: one row per image and one named column per feature, for use elsewhere."""

import csv
from pathlib import Path

import numpy as np

from subband.evaluation.extraction import Features
from subband.files import atomic
from subband.report.tables import as_text
from subband.studies.study import StudyAnalysis
from subband.studies.tables import sample_table

# Raw transform coefficients would make the table many times larger, so they are there only if asked for by name.
WIDEST_BY_DEFAULT = 1000


def write_feature_table(path: str | Path, analysis: StudyAnalysis, features: Features) -> None:
    """The values are as extracted: nothing is scaled or selected, so the table carries no leak."""
    cohort = features.cohorts[analysis.name]
    sources = (source for each in analysis.study_plan(cohort).candidates for source in each.pipeline.features)
    names = {source: source.column_names(cohort) for source in dict.fromkeys(sources)}
    names = {
        source: each
        for source, each in names.items()
        if not analysis.study.every_method
        or source.name == "texture"
        or len(each) <= WIDEST_BY_DEFAULT
        or cohort.is_table
    }
    described = sample_table(cohort.kept)[["image", "label", "patient"]]
    matrix = features.matrix(analysis.name, list(names), np.flatnonzero(cohort.in_training | cohort.in_test))
    # One format for a whole line is several times as fast as pandas, which formats each of millions of values.
    line = ",%.7g" * matrix.shape[1] + "\n"
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        texts = csv.writer(stream, lineterminator="")
        texts.writerow(map(as_text, [*described, *(name for each in names.values() for name in each)]))
        stream.write("\n")
        for cells, values in zip(described.to_numpy(), matrix, strict=True):
            texts.writerow(map(as_text, cells))
            stream.write((line % tuple(values.tolist())).replace("nan", ""))
