# Over HTTP, `model` is an id. The command line also takes a file.
kind: prediction
model: calibrated/c1.calq
