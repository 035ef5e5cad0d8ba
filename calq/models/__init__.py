"""The models that a spec can name."""

from calq.models.bee_colony import GMMABC, GMRABC
from calq.models.expectation_maximisation import GMMEM, GMREM
from calq.models.gaussian_process import GaussianProcess
from calq.models.lda import LDA
from calq.models.lwpls import LWPLS
from calq.models.mlp import MLP
from calq.models.model import Model
from calq.models.pls import PLS, PLSDA
from calq.models.ridge import Ridge
from calq.models.simca import SIMCA
from calq.models.support_vectors import SVM, SVR

MODELS: tuple[type[Model], ...] = (
    PLS,
    PLSDA,
    SIMCA,
    LDA,
    GMMABC,
    GMRABC,
    GMMEM,
    GMREM,
    MLP,
    Ridge,
    LWPLS,
    GaussianProcess,
    SVR,
    SVM,
)
