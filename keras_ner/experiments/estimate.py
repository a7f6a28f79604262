"""What a list of runs will cost, said before it starts."""

from collections.abc import Sequence

from keras_ner.cache import cache_folder
from keras_ner.experiments.run import Run
from keras_ner.phrases import duration
from keras_ner.settings import BERT_ML, BERT_PT, XLM_R

_DOWNLOAD_SIZES = {BERT_ML: "about 720 MB", BERT_PT: "about 440 MB", XLM_R: "about 1.1 GB"}


def estimate(runs: Sequence[Run]) -> str:
    if not runs:
        return "Nothing to train: this profile calls for no run that is not stored."
    needs = [run.needs() for run in runs]
    seconds = sum(need.seconds for need in needs)
    lines = [f"Runs to train: {len(runs)}, in about {duration(seconds)} on two fast CPU cores."]

    if shared := {job: seconds for need in needs for job, seconds in need.shared_work.items()}:
        jobs = "; ".join(f"{job}, {duration(seconds)}" for job, seconds in shared.items())
        lines.append(f"Once, unless it is cached: {jobs}.")
    if disk := sum({need.encoder: need.cache_bytes for need in needs if need.cache_bytes}.values()):
        lines.append(f"Disk: about {disk / 1e9:.2f} GB of vectors in {cache_folder()}.")

    downloads = [
        f"{encoder.name} ({_DOWNLOAD_SIZES.get(encoder.name, 'size unknown')})"
        for encoder in dict.fromkeys(need.encoder for need in needs)
        if encoder and encoder.needs_download()
    ]
    if files := {file for need in needs for file in need.corpora if not file.path.exists()}:
        downloads.append(f"corpora ({sum(file.size for file in files) / 1e6:.1f} MB)")
    lines.append(f"Downloads: {', '.join(downloads) or 'none'}.")
    return "\n".join(lines)
