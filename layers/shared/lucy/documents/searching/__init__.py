"""Finding passages by meaning and by word. Only the search function and `lucy knowledge` run it."""

import os

# As it loads, onnxruntime would otherwise start reporting to its maker.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# The products here are small, and a second thread would only spin while it waits for them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
