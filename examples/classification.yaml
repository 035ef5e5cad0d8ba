# Pure against adulterated, over ten random splits.
kind: classification
targets: [label]
repeats: 10
preprocessing: [[snv]]
models: [pls_da, lda, gmm_abc]
