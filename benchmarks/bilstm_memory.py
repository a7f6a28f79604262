"""The peak resident memory of one BiLSTM run at the thesis's size, with all features, from an empty cache.

Multilingual BERT stands in for BERTimbau, which is smaller. One epoch stands in for fifty.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import keep, peak_gigabytes

from keras_ner.corpus.catalogue import data_folder
from keras_ner.settings import BERT_ML

SCRIPT = Path(__file__).resolve().parents[1] / "reproduce" / "table_6_10.py"
OPTIONS = ["--train", "--only", "BiLSTM+features total", "--encoder", BERT_ML, "--epochs", "1", "--seeds", "1"]

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folders = {"KERAS_NER_DATA": str(data_folder()), "KERAS_NER_CACHE": f"{scratch}/cache"}
        subprocess.run([sys.executable, SCRIPT, *OPTIONS, "--results", scratch], env=os.environ | folders, check=True)
    keep(__file__, {"peak GB": peak_gigabytes(resource.getrusage(resource.RUSAGE_CHILDREN))})
