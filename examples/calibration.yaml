# Four chains are screened; the best two are tried with and without CARS.
kind: calibration
targets: [c1]
split: {method: kennard_stone, test_fraction: 0.25}
preprocessing:
  - []
  - [snv]
  - [{method: savitzky_golay, window: {sweep: [9, 15]}, order: 2, derivative: 1}]
screen: 2
selection: [none, {method: cars, runs: 10}]
models: [{method: pls, max_components: 12}]
acceptance: {max_rmsep: 0.05, min_rpd: 3}
