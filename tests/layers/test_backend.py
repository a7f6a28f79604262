import os
import subprocess
import sys

import keras_ner.layers  # noqa: F401  # isort: skip
import keras
import numpy as np
import pytest
import tensorflow as tf

from keras_ner import provenance
from keras_ner.layers import BertEncoder, backend
from keras_ner.models import fitting


def test_one_program_for_all_blocks_gives_what_each_block_gives_and_follows_their_weights():
    encoder = BertEncoder.from_pretrained("tiny-random")
    encoder.blocks[1].trainable = False
    encoder.blocks_are_alike = True
    pieces = keras.Input((None,), dtype="int32")
    model = keras.Model(pieces, encoder(pieces, keras.ops.not_equal(pieces, 0))[-1])
    ids = np.array([[2, 40, 41, 3], [2, 42, 3, 0]], np.int32)
    first = model.predict_on_batch(ids)
    np.testing.assert_allclose(first, model(ids), atol=1e-5)  # called eagerly, the blocks run one by one

    encoder.blocks[2].inner.bias.assign_add(np.ones(encoder.blocks[2].inner.bias.shape))
    assert np.abs(model.predict_on_batch(ids) - first).max() > 1e-2
    np.testing.assert_allclose(model.predict_on_batch(ids[:1, :3]), model(ids[:1, :3]), atol=1e-5)


def test_a_block_that_has_been_adapted_runs_its_own_code():
    encoder = BertEncoder.from_pretrained("tiny-random")
    encoder.blocks_are_alike = True
    encoder.blocks[-1].query.enable_lora(2, b_initializer="ones")
    pieces = keras.Input((None,), dtype="int32")
    model = keras.Model(pieces, encoder(pieces)[-1])
    ids = np.array([[2, 40, 41, 3]], np.int32)
    np.testing.assert_allclose(model.predict_on_batch(ids), model(ids), atol=1e-5)


def test_weights_that_share_memory_with_numpy_can_be_trained_and_leave_their_source_alone():
    values = np.arange(6, dtype=np.float16).reshape(2, 3)
    variable = keras.Variable(backend.blank_weights, shape=(3, 2))
    variable.assign(backend.as_weights(values.T))
    variable.assign_add(np.ones((3, 2)))
    assert variable.numpy().tolist() == [[1, 4], [2, 5], [3, 6]]
    assert values.sum() == 15


def test_tf32_is_turned_off_and_a_run_records_that():
    tf.config.experimental.enable_tensor_float_32_execution(True)
    assert provenance.hardware()["tf32"] is True
    backend.configure()
    assert provenance.hardware()["tf32"] is False


def test_tensorflow_is_told_to_take_only_the_gpu_memory_that_it_needs():
    environment = {name: value for name, value in os.environ.items() if name != "TF_FORCE_GPU_ALLOW_GROWTH"}
    program = "import keras_ner, os; print(os.environ['TF_FORCE_GPU_ALLOW_GROWTH'])"
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) == "true\n"


@pytest.mark.parametrize(("generation", "policy"), [(6, "float32"), (7, "mixed_float16"), (9, "mixed_bfloat16")])
def test_the_policy_follows_the_gpus_generation(monkeypatch, generation, policy):
    device = tf.config.PhysicalDevice("/physical_device:GPU:0", "GPU")
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: [device])
    details = {"device_name": "T4", "compute_capability": (generation, 5)}
    monkeypatch.setattr(tf.config.experimental, "get_device_details", lambda device: details)
    assert backend.fastest_policy() == policy


def test_a_processor_that_onednn_is_told_to_treat_as_avx2_trains_in_float32(monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "avx2")
    monkeypatch.setattr(provenance, "instruction_set", provenance.instruction_set.__wrapped__)
    monkeypatch.setattr(backend, "gpus", list)
    assert backend.fastest_policy() == "float32"


@pytest.fixture
def nvidia_driver(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-1234\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(fitting, "gpus", list)


def test_training_warns_of_a_gpu_that_the_backend_cannot_see(nvidia_driver, capsys):
    fitting.name_the_device.__wrapped__()
    device, warning = capsys.readouterr().err.splitlines()
    assert device.startswith("Device: the CPU")
    assert warning.endswith('pip install -e ".[gpu]"')


@pytest.mark.parametrize("hidden", ["", "-1"])
def test_a_gpu_that_the_user_hid_gets_no_warning(nvidia_driver, monkeypatch, capsys, hidden):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", hidden)
    fitting.name_the_device.__wrapped__()
    assert "Warning" not in capsys.readouterr().err


def test_training_names_the_gpu_that_it_uses(nvidia_driver, monkeypatch, capsys):
    monkeypatch.setattr(fitting, "gpus", lambda: [backend.Gpu("Tesla T4", 7)])
    fitting.name_the_device.__wrapped__()
    assert capsys.readouterr().err == "Device: the GPU Tesla T4, with tensorflow.\n"
