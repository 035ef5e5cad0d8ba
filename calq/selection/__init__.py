"""Ways to choose the variables that a model uses."""

from calq.selection.cars import CARS
from calq.selection.keep_all import KeepAll
from calq.selection.mc_uve import MCUVE
from calq.selection.random_frog import RandomFrog

SELECTORS = (KeepAll, MCUVE, RandomFrog, CARS)
