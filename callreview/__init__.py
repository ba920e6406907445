"""callreview: offline auditing of call-centre recordings."""

import os

__version__ = "0.1.0"

# These libraries report usage unless told otherwise before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["PYANNOTE_METRICS_ENABLED"] = "0"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Work is spread over threads by chunk; BLAS threads would only spin beside them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Training threads that spin while they wait are ten times slower on a machine that is also doing something else.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
