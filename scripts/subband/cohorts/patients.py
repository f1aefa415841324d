"""Patient ids from DICOM headers, where they can be believed."""

import re
from collections import defaultdict

from subband.cohorts.cohort import Finding
from subband.cohorts.entries import keyword
from subband.sample import Sample

PLACEHOLDER = re.compile("anon(ymous|ymi[sz]ed)?|unknown|none|na|removed|deidentified|")


def believable_ids(samples: list[Sample], header_ids: list[str]) -> tuple[list[str], list[Finding]]:
    """The ids, with "" for those that anonymising left. Findings name no id, so that they can be shared."""
    carriers = defaultdict(list)
    for sample, header_id in zip(samples, header_ids, strict=True):
        if header_id:
            carriers[header_id].append(sample)
    believed, findings = set(), []
    for header_id, own in carriers.items():
        everyone = len(carriers) == 1 and len({sample.label for sample in own}) > 1
        given = list({sample.patient: sample for sample in reversed(own) if sample.patient}.values())
        if not everyone and not PLACEHOLDER.fullmatch(keyword(header_id)):
            believed.add(header_id)
            if len(given) > 1:
                detail = f"{len(given)} patients share one DICOM patient id, so were kept together"
                findings.append(Finding("patient_id", given[0].image, given[1].image, detail))
        elif unknown := [sample for sample in own if not sample.patient]:
            detail = f"{len(unknown)} DICOM headers hold the same anonymised id, which was not taken as a patient"
            findings.append(Finding("patient_id", unknown[0].image, "", detail))
    return [header_id if header_id in believed else "" for header_id in header_ids], findings
