import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the app does: see ui/cli/main.py.
