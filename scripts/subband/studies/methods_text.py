"""A study's methods, as a paragraph for a manuscript."""

from collections.abc import Iterator

from subband import __version__
from subband.cohorts.cohort import FEATURE
from subband.features.registry import find
from subband.report.pages import listed
from subband.studies.audit import explaining
from subband.studies.options import USER_CLASSIFIERS
from subband.studies.preparation import preparation_for, preparation_steps
from subband.studies.wording import Outcome

BIAS_CORRECTION = "Tsamardinos, Greasidou and Borboudakis 2018, Machine Learning 107:1895"
SCIKIT_LEARN = "Pedregosa et al. 2011, Journal of Machine Learning Research 12:2825"


def methods_paragraph(outcome: Outcome) -> str:
    parts = (_data, _features, _validation, _test_split, _audit)
    return " ".join(sentence for part in parts for sentence in part(outcome))


def _data(outcome: Outcome) -> Iterator[str]:
    kept, noun = outcome.cohort.kept, "synthetic " * outcome.study.synthetic + outcome.noun
    patients = f" of {kept.patient_count} patients" if outcome.knows_patients else ""
    yield (
        f"We analysed {len(kept)} {noun}{patients} in {len(kept.images_by_label)} classes "
        f"with Subband {__version__} and scikit-learn ({SCIKIT_LEARN})."
    )
    yield outcome.grouping()


def _features(outcome: Outcome) -> Iterator[str]:
    cohort, pipelines = outcome.cohort, [each.pipeline for each in outcome.plan.candidates]
    if cohort.is_table:
        count = cohort.with_role(FEATURE).shape[1]
        yield f"Features were the table's {count} numeric columns, with the training rows' mean for a missing value."
    else:
        yield f"Preparation: {'; '.join(preparation_steps(preparation_for(outcome.study, cohort), cohort))}."
        methods = {source.name: find(source.method.name) for each in pipelines for source in each.image_features}
        described = (
            f"{each.summary} ({each.citation})" if each.citation else each.summary for each in methods.values()
        )
        yield f"Features were {'; '.join(described)}."
    classifiers = dict.fromkeys(USER_CLASSIFIERS[each.classifier.name] for each in pipelines)
    yield f"Each set was standardised and classified by {' and by '.join(classifiers)}."
    yield "Classes were weighted equally, and nothing was tuned."


def _validation(outcome: Outcome) -> Iterator[str]:
    plan = outcome.plan
    repeated = f", repeated {repeats} times" if (repeats := plan.design.protocol.repeats) > 1 else ""
    together = f"the {outcome.noun} of one patient" if outcome.knows_patients else "each such group"
    yield (
        f"We used stratified {outcome.conclusion.folds}-fold cross-validation{repeated} (seed {plan.seed}), "
        f"keeping {together}, and copies, in one fold."
    )
    yield "Scaling, selection and every other fitted step saw the training folds only."
    yield (
        "The main measure was the balanced accuracy of the pooled predictions, with a 95% interval from 1,000 "
        f"bootstrap resamples of {outcome.units}."
    )
    if len(plan.candidates) > 1:
        yield (
            f"The score of the best of the {len(plan.candidates)} pipelines was corrected for selection by bootstrap "
            f"bias correction ({BIAS_CORRECTION})."
        )


def _test_split(outcome: Outcome) -> Iterator[str]:
    if tested := outcome.cohort.in_test.sum():
        yield (
            f"A test set of {tested} of the {outcome.noun} took no part in this. The chosen pipeline was refitted on "
            f"all others and scored on it. The test set was scored {outcome.times_scored}."
        )
    if set(outcome.cohort.groups[outcome.cohort.in_test]) & set(outcome.cohort.groups[outcome.cohort.in_training]):
        yield "Each test image was scored by a fit that left out its look-alikes."
    if overlaps := outcome.conclusion.findings.get("split_overlap"):
        yield f"A further {overlaps} training {outcome.noun} were excluded for sharing a patient or a picture with it."


def _audit(outcome: Outcome) -> Iterator[str]:
    found = outcome.conclusion
    if found.checks:
        titles = listed((each.title for each in found.checks), "or")
        yield f"We tested whether the class could be told from {titles} alone."
    if found.verdict == "confounded":
        accidents = listed(each.title for each in explaining(found.checks, "accident"))
        yield f"The score is confounded by {accidents}, and is no evidence that the tissue differs."
    elif evidence := explaining(found.checks):
        yield f"The score is accounted for by {listed((each.title for each in evidence), 'or')} alone."
    yield from outcome.beyond_suspects()
