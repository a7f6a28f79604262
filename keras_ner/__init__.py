"""Portuguese named entity recognition in Keras: a reproduction of Silva (2020)."""

import os

# TensorFlow reads these once, on import. oneDNN doubles the speed of matrix products
# and is off by default on AMD processors.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# transformers warns that PyTorch is missing, though only its tokenizers are used.
os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
