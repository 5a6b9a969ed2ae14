"""A network of one's own: a trunk, to which the league adds a head for each member.

league train connect-four --out runs/mine --set network.body=examples/convolutions.py:Plain:kernel=5
"""

from torch import nn

from league.plugins import TrunkNetwork


class Plain(TrunkNetwork):
    def __init__(self, game, config, members, kernel: int = 3):
        super().__init__(game, config, members)
        self.kernel = kernel

    def trunk(self):
        layers, channels, width = [], self.game.observation_shape[0], self.config.width
        for _ in range(self.config.depth):
            convolution = nn.Conv2d(channels, width, self.kernel, padding="same", bias=False)
            layers += [convolution, nn.BatchNorm2d(width), nn.ReLU()]
            channels = width
        return nn.Sequential(*layers)
