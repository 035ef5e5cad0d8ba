"""Ways to choose the variables that a model uses."""

from calq.selection.cars import CARS
from calq.selection.interval_pls import IntervalPLS
from calq.selection.keep_all import KeepAll
from calq.selection.mc_uve import MCUVE
from calq.selection.random_frog import RandomFrog
from calq.selection.spa import SPA
from calq.selection.uve import UVE
from calq.selection.vip import VIP

SELECTORS = (KeepAll, UVE, MCUVE, RandomFrog, CARS, VIP, SPA, IntervalPLS)
