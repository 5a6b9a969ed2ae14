from .agents.advice import Advice as Advice
from .api.arguments import InputError as InputError
from .api.measure.conformance import check as check
from .api.measure.depth import depth as depth
from .api.measure.exploitability import exploit as exploit
from .api.measure.matches import match as match
from .api.measure.openings import openings as openings
from .api.measure.puzzle_making import make_puzzles as make_puzzles
from .api.measure.rating import rate as rate
from .api.measure.tuning import tune as tune
from .api.play.analysis import analyse as analyse
from .api.play.inspection import Outputs as Outputs
from .api.play.loaded_league import LoadedLeague as LoadedLeague, load as load
from .api.serving import serve as serve
from .api.solve.equilibria import (
    assess as assess,
    model_opponent as model_opponent,
    probe_opponent as probe_opponent,
    solve as solve,
)
from .api.solve.inverse_equilibrium import Prediction as Prediction, infer as infer
from .api.solve.spots import solve_spot as solve_spot
from .api.study.study import study as study
from .api.train.joining import join as join
from .api.train.sweeps import sweep as sweep
from .api.train.training import export as export, status as status, train as train
from .client import Client as Client, ServiceError as ServiceError
from .evaluation.analysis.review import Analysis as Analysis
from .evaluation.puzzles.scoring import PuzzleScores as PuzzleScores
from .solvers.solution import Solution as Solution
from .training.loop import RunStatus as RunStatus
from .training.monitor import Progress as Progress

__version__: str
