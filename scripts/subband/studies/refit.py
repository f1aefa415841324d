"""A study's winner, trained on all its training images, with all that labelling new ones needs."""

import numpy as np

from subband.cohorts.cohort import FEATURE, FILE
from subband.evaluation.extraction import Features
from subband.evaluation.training import fit_experiment
from subband.models.stored import FORMAT
from subband.studies.audit import explaining
from subband.studies.conclusion import Conclusion
from subband.studies.familiarity import Familiar
from subband.studies.model import Model, probe
from subband.studies.options import KEPT_WITH_MODEL
from subband.studies.preparation import preparation_for
from subband.studies.seen import Seen
from subband.studies.study import StudyAnalysis


def fit_model(analysis: StudyAnalysis, conclusion: Conclusion, features: Features) -> Model:
    study, cohort = analysis.study, features.cohorts[analysis.name]
    plan, facts = analysis.study_plan(cohort), cohort.with_role(FILE)
    winner, preparation = plan.candidates[conclusion.winner], preparation_for(study, cohort)
    likeness = features.matrix(analysis.name, [plan.likeness], np.flatnonzero(cohort.in_training))
    longer_sides, sources = facts[["width", "height"]].max(axis=1), winner.pipeline.image_features
    return Model(
        plan.design.task.class_names,
        preparation,
        tuple(source.method for source in sources),
        fit_experiment(winner, features, plan.seed),
        _all_or_none([bool(sample.mask) for sample in cohort.samples]),
        _all_or_none([bool(sample.region) for sample in cohort.samples]),
        sorted(set(facts["scale"])),
        [int(longer_sides.min()), int(longer_sides.max())],
        probe(sources),
        FORMAT,
        Familiar.of(cohort, likeness, preparation.ignores_gain),
        Seen.of(cohort, likeness, plan.likeness.column_names(cohort)),
        conclusion.verdict,
        [each.title for each in explaining(conclusion.checks)],
        list(conclusion.headline.score),
        bool((facts["slices"] > 1).any()),
        {name: getattr(study, name) for name in KEPT_WITH_MODEL},
        list(cohort.with_role(FEATURE)),
    )


def _all_or_none(flags: list[bool]) -> bool | None:
    return flags[0] if len(set(flags)) == 1 else None
