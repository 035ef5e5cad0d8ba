"""Writes the simulated tables that the example specs run on."""

from dataclasses import replace

from calq.simulate import mixtures

mixtures(60, 200, replicates=2, adulterant=0.4).to_csv("mixtures.csv")
mixtures(20, 200, adulterant=0.4, seed=1).to_csv("new.csv")
mixtures(30, 200, thicknesses=[1, 2, 3]).to_csv("packaged.csv")

standards = mixtures(10, 200, adulterant=0.4, seed=2)
standards.to_csv("first-instrument.csv")
replace(standards, spectra=1.05 * standards.spectra + 0.1).to_csv("second-instrument.csv")
