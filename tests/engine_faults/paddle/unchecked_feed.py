"""A feed of the wrong shape draws only a warning."""

import numpy as np
from _static import FEED, data, report, run

y = data("x", [1, 2, 3]) * 2
FEED["x"] = np.ones(1, "float32")
report(run(y), fault=[2.0], right="an error")
