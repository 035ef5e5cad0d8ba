# Does a calibration in thin packages hold in thick ones?
kind: robustness
targets: [c1]
factor: thickness
designs: [[1], [1, 3]]
