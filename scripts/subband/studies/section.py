"""A study's part of the report."""

from collections.abc import Mapping

from subband.report.drawing import RED, save_figure
from subband.report.pages import CohortCounts, Section, render_parts
from subband.settings import Settings
from subband.studies.cautions import cautions
from subband.studies.charts import calibration_chart, decision_chart, importance_chart, ranking_chart, roc_chart
from subband.studies.description import cohort_table, flow
from subband.studies.explanation import Explanation
from subband.studies.gallery import gallery
from subband.studies.methods_text import methods_paragraph
from subband.studies.results_text import results_paragraph, what_carries_it
from subband.studies.subgroups import by_subgroup
from subband.studies.wording import Outcome


def study_section(outcome: Outcome, explanation: Explanation, settings: Settings, files: Mapping[str, str]) -> Section:
    """Also saves the charts, to the files of their names."""
    study, cohort = outcome.study, outcome.cohort
    figures = {
        "ranking": ranking_chart(outcome),
        "roc": roc_chart(outcome),
        "calibration": calibration_chart(outcome),
        "decision": decision_chart(outcome),
        "importance": importance_chart(explanation),
    }
    for name, figure in figures.items():
        if study.synthetic:
            figure.supxlabel("synthetic phantoms", color=RED, size=9)
        save_figure(figure, files[name])
    title = "Demo on synthetic phantoms" if study.synthetic else f"Study: {study.name}".removesuffix(": study")
    finding, body, pictures = render_parts(
        "study.html",
        title=title,
        outcome=outcome,
        found=outcome.conclusion,
        task=outcome.plan.design.task,
        cautions=list(cautions(outcome)),
        charts=files,
        flow=list(flow(cohort, outcome.conclusion.unchosen, outcome.plan.is_external)),
        described=cohort_table(cohort, study.covariates),
        subgroups=by_subgroup(outcome.conclusion.subgroups),
        explanation=explanation,
        carried=what_carries_it(explanation),
        methods=methods_paragraph(outcome, explanation),
        results=results_paragraph(outcome, explanation),
        pictures=[] if cohort.is_table else list(gallery(outcome)),
    )
    name = "study-" + study.name
    return Section(name, title, finding, body, pictures, settings, [CohortCounts.of(title, cohort.kept)])
