from .auditing import audit as audit
from .finite import LearningProblem as LearningProblem
from .local import local_hedge as local_hedge
from .recovery import recover as recover
