"""Learning as bounded-rational acting: exact problems, and what a black box's behaviour says of its hedge."""

import lazy_loader

# Names load on first use, so that scikit-learn is needed only by those who audit.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
