from subband.evaluation.folds import load_folds
from subband.evaluation.predictions import Predictions, save_predictions
from subband.workflow.job import current_job
from subband.workflow.loading import Inputs, by_folder

with current_job() as job:
    inputs, block, blocks = Inputs(job), int(job.wildcards.block) - 1, int(job.wildcards.blocks)
    files = by_folder(job.output.predictions)
    tested: dict[str, dict[str, Predictions]] = {folder: {} for folder in files}
    if inputs.plan.experiments:
        from subband.evaluation.training import train_block  # without data, scikit-learn need not be imported

        folds = load_folds(job.input.folds, inputs.plan, inputs.cohorts)
        for experiment, predictions in train_block(inputs.plan, folds, inputs.features, block, blocks).items():
            tested[experiment.folder][experiment.name] = predictions
    for folder, (file,) in files.items():
        save_predictions(file, tested[folder])
