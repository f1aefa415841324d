"""A study's methods, as a paragraph for a manuscript."""

from collections.abc import Iterator

from subband import __version__
from subband.cohorts.cohort import FEATURE
from subband.evaluation.experiment import RIDGE
from subband.features.registry import find
from subband.phrases import listed
from subband.report.pages import number
from subband.studies.audit import explaining
from subband.studies.explanation import Explanation
from subband.studies.findings import SEEN
from subband.studies.options import USER_CLASSIFIERS
from subband.studies.preparation import preparation_steps
from subband.studies.wording import Outcome

BIAS_CORRECTION = "Tsamardinos, Greasidou and Borboudakis 2018, Machine Learning 107:1895"
SCIKIT_LEARN = "Pedregosa et al. 2011, Journal of Machine Learning Research 12:2825"


def methods_paragraph(outcome: Outcome, explanation: Explanation) -> str:
    fitting = (_saved_model,) if outcome.plan.is_external else (_classifiers, _validation, _test_split)
    sentences = [each for part in (_data, _features, *fitting, _statistics, _audit) for each in part(outcome)]
    if explanation.block_weights:
        weights = listed(f"{number(weight)} for {name}" for name, weight in explanation.block_weights.items())
        sentences.append(f"The kernels' mean weights were {weights}.")
    if explanation.families:
        sentences.append("Families of features were weighed by hiding each in turn from the held-out patients.")
    if explanation.maps:
        sentences.append("Evidence was located by covering parts of held-out images.")
    return " ".join(filter(None, sentences))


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
        yield f"Preparation: {'; '.join(preparation_steps(outcome.study, cohort))}."
        methods = {source.name: find(source.method.name) for each in pipelines for source in each.image_features}
        described = (
            f"{each.summary} ({each.citation})" if each.citation else each.summary for each in methods.values()
        )
        yield f"Features were {'; '.join(described)}."


def _classifiers(outcome: Outcome) -> Iterator[str]:
    study, steps = outcome.study, list(dict.fromkeys(each.pipeline.classifier for each in outcome.plan.candidates))
    yield f"They were standardised, and classified by {listed(USER_CLASSIFIERS[each.name] for each in steps)}."
    if RIDGE in steps:
        yield (
            "The ridge had a linear plus a radial kernel for each block of features, with each feature weighted by the "
            "variance that the classes explain in it; inner folds chose the blocks' weights and the penalty."
        )
    yield "Classes were weighted equally. Probabilities were calibrated by Platt's method, on inner folds of patients."
    if study.sensitivity:
        yield f"The threshold was set on those folds for a sensitivity of {study.sensitivity:g}."
    else:
        yield "The predicted class was the one whose probability was greatest relative to its share in training."
    if study.covariates:
        yield f"The same was done for {listed(study.covariates)}, alone and as a further block."


def _saved_model(outcome: Outcome) -> Iterator[str]:
    assert outcome.study.model
    yield f"A saved model (SHA-256 {outcome.study.model.digest[:12]}) was applied with its own threshold."
    if seen := outcome.conclusion.findings.get(SEEN):
        yield f"We left out {seen} {outcome.noun} that its training had, or whose patients it had."


def _validation(outcome: Outcome) -> Iterator[str]:
    plan = outcome.plan
    repeated = f", repeated {repeats} times" if (repeats := plan.design.protocol.repeats) > 1 else ""
    together = f"the {outcome.noun} of one patient" if outcome.knows_patients else "each such group"
    yield (
        f"We used stratified {outcome.conclusion.folds}-fold cross-validation{repeated} (seed {plan.seed}), "
        f"keeping {together}, and copies, in one fold."
    )
    yield "Scaling, selection and every other fitted step saw the training folds only."
    if len(plan.candidates) > 1:
        yield (
            f"The score of the best of the {len(plan.candidates)} pipelines was corrected for selection by bootstrap "
            f"bias correction ({BIAS_CORRECTION})."
        )
    yield f"The final pipeline was {outcome.winner}."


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


def _statistics(outcome: Outcome) -> Iterator[str]:
    is_fixed = outcome.plan.is_external or outcome.conclusion.held_out
    yield (
        "The main measure was the balanced accuracy of the pooled predictions, with a 95% interval from 1,000 "
        f"bootstrap resamples of {outcome.units}."
    )
    statistic = (
        "the predictions' ranks" if is_fixed else "leave-one-out kernel and single-feature scores of every block"
    )
    yield (
        f"The test against chance, one-sided at 5%, permuted the labels of whole {outcome.units}"
        f"{outcome.shuffles_within}; its statistic was their covariance with {statistic}."
    )
    if outcome.plan.guesses_patients:
        yield "As the patients were not known, p was the greater of that test's and the bootstrap's."


def _audit(outcome: Outcome) -> Iterator[str]:
    found = outcome.conclusion
    copies = found.findings.get("duplicate", 0) + found.findings.get("near_duplicate", 0)
    conflicts = f", {count} of them with another label" if (count := found.findings.get("conflicting_labels")) else ""
    yield f"A search for copies found {copies or 'none'}{conflicts}."
    if found.checks:
        titles = listed((each.title for each in found.checks), "or")
        yield f"We tested whether the class could be told from {titles} alone."
    if found.verdict == "confounded":
        accidents = listed(each.title for each in explaining(found.checks, "accident"))
        yield f"The score is confounded by {accidents}, and is no evidence that the tissue differs."
    elif evidence := explaining(found.checks):
        yield f"The score is accounted for by {listed((each.title for each in evidence), 'or')} alone."
    yield from outcome.beyond_suspects()
