# Which wavelengths carry c1? No split and no model.
kind: selection
targets: [c1]
selection:
  - {method: random_frog, chains: 20}
  - {method: mc_uve, runs: 20}
