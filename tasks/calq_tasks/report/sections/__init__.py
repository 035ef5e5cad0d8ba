"""What the report says of a target, for each kind of job."""

from calq_tasks.report.sections import prediction, robustness, search, selection, transfer

CHAPTERS = {
    "calibration": search.chapter,
    "classification": search.chapter,
    "selection": selection.chapter,
    "robustness": robustness.chapter,
    "prediction": prediction.chapter,
    "transfer": transfer.chapter,
}
