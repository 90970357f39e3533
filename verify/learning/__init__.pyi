from .auditing import audit as audit
from .recovery import recover as recover
