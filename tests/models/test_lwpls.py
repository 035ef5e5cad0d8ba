import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression

from calq.models import LWPLS
from tests.models.problems import mixtures, tuned


def test_at_full_rank_it_is_least_squares_on_the_weighted_neighbours():
    problem, spectra, _ = mixtures(points=5)
    model = LWPLS(components=5, neighbours=20, distance_components=2)
    pls = PLSRegression(2, scale=False).fit(problem.spectra, problem.reference)
    known = pls.transform(problem.spectra)
    distances = cdist(pls.transform(spectra), known, "seuclidean", V=known.var(axis=0))
    expected = []
    for spectrum, distance in zip(spectra, distances, strict=True):
        near = np.argsort(distance)[:20]
        weights = (1 - (distance[near] / distance[near].max() / np.sqrt(1.001)) ** 3) ** 3
        line = LinearRegression().fit(problem.spectra[near], problem.reference[near], weights)
        expected.append(line.predict(spectrum[None])[0])
    np.testing.assert_allclose(model.predict(tuned(model, problem), spectra), expected, rtol=1e-7)
