# The job's own data is the new instrument's. Rows are paired by sample id.
kind: transfer
model: calibrated/c1.calq
source: {dataset: first-instrument.csv}
