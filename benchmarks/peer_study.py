"""What a competent user of pictologics would write. It runs in the peer's own Python, without Subband.

peer_study.py study SHEET CORES    features in parallel, then cross-validation by patient
peer_study.py volumes SHEET        for each row number on its input, the processor time of that row's features
"""

import csv
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path

# One thread a process. Kernels come from numba's cache as they are needed, which is quicker than the warm-up.
os.environ |= {"PICTOLOGICS_NUM_THREADS": "1", "PICTOLOGICS_DISABLE_WARMUP": "1"}

import numpy as np
from pictologics import RadiomicsPipeline, load_image, load_rtstruct, warmup_jit

RESAMPLE = {"step": "resample", "params": {"new_spacing": (1, 1, 1)}}
DISCRETISE = {"step": "discretise", "params": {"method": "FBN", "n_bins": 32}}
FAMILIES = ["intensity", "histogram", "texture"]

PIPELINE = RadiomicsPipeline(load_standard=False)
PIPELINE.add_config(
    "original", [RESAMPLE, DISCRETISE, {"step": "extract_features", "params": {"families": [*FAMILIES, "morphology"]}}]
)
for band in map("".join, product("LH", repeat=3)):
    wavelet = {"step": "filter", "params": {"type": "wavelet", "wavelet": "coif1", "decomposition": band}}
    PIPELINE.add_config(
        band, [RESAMPLE, wavelet, DISCRETISE, {"step": "extract_features", "params": {"families": FAMILIES}}]
    )


def features(image: Path, mask: Path) -> np.ndarray:
    if mask.suffix == ".dcm":
        image = load_image(image)
        mask = load_rtstruct(mask, image)
    found = np.concatenate([each.to_numpy(float) for each in PIPELINE.run(image, mask).values()])
    PIPELINE.clear_log()
    if np.isnan(found).mean() > 0.5:  # it reports a failure as NaN, and a race counts only if the work was done
        raise ValueError(f"pictologics found no features in {image}")
    return found


def study(rows: list[dict[str, str]], files: list[tuple[Path, Path]], cores: int) -> None:
    # The workers inherit the imports. They must fork before any kernel has run, or OpenMP ends them.
    with ProcessPoolExecutor(cores, get_context("fork")) as pool:
        found = pool.map(features, *zip(*files, strict=True), chunksize=1 + len(files) // 100)
        from sklearn.impute import SimpleImputer
        from sklearn.linear_model import LogisticRegression
        from sklearn.metrics import balanced_accuracy_score
        from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        values = np.array(list(found))
    values[~np.isfinite(values)] = np.nan
    labels, patients = ([row[column] for row in rows] for column in ("label", "patient"))
    model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(class_weight="balanced"))
    splits = (StratifiedGroupKFold(5, shuffle=True, random_state=repeat) for repeat in range(3))
    predictions = (cross_val_predict(model, values, labels, groups=patients, cv=split) for split in splits)
    score = np.mean([balanced_accuracy_score(labels, each) for each in predictions])
    print(f"{values.shape[1]} features, balanced accuracy {score:.3f}")


def main() -> None:
    mode, sheet, *cores = sys.argv[1:]
    with Path(sheet).open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    files = [(Path(sheet).parent / row["image"], Path(sheet).parent / row["mask"]) for row in rows]
    if mode == "study":
        study(rows, files, int(*cores))
        return
    del os.environ["PICTOLOGICS_DISABLE_WARMUP"]
    warmup_jit()
    for line in sys.stdin:
        start = time.process_time()
        features(*files[int(line)])
        print(time.process_time() - start, flush=True)


if __name__ == "__main__":
    main()
