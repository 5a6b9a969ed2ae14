"""The public names that need torch."""

from league.nets.heads import Prediction
from league.nets.network import Network, TrunkNetwork
