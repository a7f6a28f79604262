"""A trained Keras tagger's network as an ONNX graph, in float32 or with its encoder in int8.

The graph is written node by node. Keras's own export would give the LSTM as a slow loop, depend on the backend,
and leave no way to choose what is quantised. The tests hold every kind of graph to its Keras model.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from keras_ner.corpus.catalogue import SAMPLE, files_of
from keras_ner.corpus.reading import read
from keras_ner.models.inputs import PieceReader
from keras_ner.models.model_folder import ONNX_GRAPH, ONNX_WEIGHTS
from keras_ner.models.onnx_tagger import open_session
from keras_ner.models.tagger import WindowTagger
from keras_ner.settings import BiLSTMConfig, WordBiLSTMConfig

OUTLIERS = 16  # of a dense layer's inputs, so many stay in float32
_SAMPLE_PIECES = 1024  # of the sample corpus, which show which those are
_PAGE = 4096  # bytes. Weights that start on a page are mapped from their file, not copied

Value = str  # the name of a tensor in the graph


def write(tagger: WindowTagger, folder: Path, *, int8: bool) -> None:
    """Write the `tagger`'s network in `folder`: from its reader's inputs to `logits`, (windows, pieces, tags).

    With `int8`, the encoder's dense layers and the pieces' embeddings get weights of 8 bits.
    """
    graph = _write_graph(tagger, folder, outliers=None)
    if int8:
        _write_graph(tagger, folder, outliers=_find_outliers(graph, tagger.reader, folder))


def _write_graph(tagger: WindowTagger, folder: Path, outliers: Mapping[str, np.ndarray] | None) -> "Graph":
    with (folder / ONNX_WEIGHTS).open("wb") as weights:
        graph = Graph(weights, outliers)
        graph.nodes.append(helper.make_node("Identity", [_network(graph, tagger)], ["logits"]))
    graph.save(folder, ["logits"])
    return graph


def _find_outliers(graph: "Graph", reader: PieceReader, folder: Path) -> dict[str, np.ndarray]:
    """For each of the encoder's dense layers, the inputs with the largest values.

    BERT has a few that are twenty times the rest, whatever the text. So the package's own sample shows them,
    and an export does not depend on any text of the user's.
    """
    words = [word for document in read(*files_of(SAMPLE)) for word in document.words]
    ids = reader.tokenizer.split(words[:_SAMPLE_PIECES]).ids[:_SAMPLE_PIECES]
    windows = np.array(reader.windowing.cut(ids, reader.tokenizer.pad_id), np.int32)
    graph.save(folder, list(graph.dense_inputs.values()))
    session = open_session(folder)

    largest: dict[str, Any] = dict.fromkeys(graph.dense_inputs, 0)
    for window in windows[:, None]:
        feed = {"pieces": window, "mask": window != reader.tokenizer.pad_id}
        if reader.config.features:
            feed["features"] = np.zeros((*window.shape, len(reader.features.values)), np.int32)
        for layer, values in zip(graph.dense_inputs, session.run(None, feed), strict=True):
            largest[layer] = np.maximum(largest[layer], np.abs(values).max(axis=(0, 1)))
    return {layer: np.argsort(-sizes)[: min(OUTLIERS, len(sizes) // 4)] for layer, sizes in largest.items()}


class Graph:
    """Collects nodes. Large arrays go to the open file of `weights`. With `outliers` by layer, it computes in int8."""

    def __init__(self, weights: IO[bytes], outliers: Mapping[str, np.ndarray] | None) -> None:
        self.outliers = outliers
        self.nodes: list[onnx.NodeProto] = []
        self.dense_inputs: dict[str, Value] = {}  # by layer of the encoder
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: list[TensorProto] = []
        self._weights = weights

    def input(self, name: str, kind: int, *further_sizes: int) -> Value:
        """An input of this `name` and `kind` of number, (windows, pieces, *further_sizes)."""
        self._inputs.append(helper.make_tensor_value_info(name, kind, ["windows", "length", *further_sizes]))
        return name

    def add(self, operator: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """The result of an ONNX `operator`, or a list of its `outputs`. Of `inputs`, those that are no names are
        constants, and "" is one left out."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        results = [f"{operator}_{len(self.nodes)}_{number}" for number in range(outputs)]
        self.nodes.append(helper.make_node(operator, names, results, **attributes))
        return results[0] if outputs == 1 else results

    def save(self, folder: Path, outputs: Sequence[Value]) -> None:
        """Write the graph that computes these `outputs` in `folder`, beside its weights."""
        shape = ["windows", "length", None]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in outputs]
        graph = helper.make_graph(self.nodes, "tagger", self._inputs, results, self._constants)
        operator_sets = [helper.make_opsetid("", 20)]
        if self.outliers is not None:
            operator_sets.append(helper.make_opsetid("com.microsoft", 1))
        model = helper.make_model(graph, opset_imports=operator_sets, ir_version=9, producer_name="keras_ner")
        (folder / ONNX_GRAPH).write_bytes(model.SerializeToString())

    def _constant(self, values: Any) -> Value:
        name = f"constant_{len(self._constants)}"
        array = np.asarray(values)
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        if array.nbytes < _PAGE:
            self._constants.append(numpy_helper.from_array(array, name))
            return name

        self._weights.write(bytes(-self._weights.tell() % _PAGE))
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL)
        for key, value in (("location", ONNX_WEIGHTS), ("offset", self._weights.tell()), ("length", array.nbytes)):
            tensor.external_data.add(key=key, value=str(value))
        self._weights.write(np.ascontiguousarray(array).data)
        self._constants.append(tensor)
        return name


def _network(graph: Graph, tagger: WindowTagger) -> Value:
    """The logits, as each model's `build_model` has them. A CRF acts only in decoding."""
    config = tagger.config
    layer = tagger.model.get_layer
    pieces = graph.input("pieces", TensorProto.INT32)
    mask = graph.input("mask", TensorProto.BOOL)

    if isinstance(config, WordBiLSTMConfig):
        vectors = graph.add("Gather", layer("words").embeddings.numpy(), pieces)
        states = _bilstm(graph, layer("bilstm"), vectors, mask)
    elif isinstance(config, BiLSTMConfig):
        layers = _encoder(graph, tagger.reader.source.load(), pieces, mask)[-config.pooling.layers :]
        vectors = graph.add("Concat", *layers, axis=-1) if config.pooling.concatenates else graph.add("Sum", *layers)
        if config.features:
            vectors = _with_features(graph, layer("feature_embedding"), vectors)
        states = _bilstm(graph, layer("bilstm"), vectors, None if config.spurious_labels else mask)
    else:
        states = _encoder(graph, layer("encoder"), pieces, mask)[-1]
        if config.features:
            states = _with_features(graph, layer("feature_embedding"), states)

    kernel, bias = layer("head").get_weights()
    return graph.add("Add", graph.add("MatMul", states, kernel), bias)


def _with_features(graph: Graph, embedding: Any, vectors: Value) -> Value:
    """The `vectors` with the output of a `FeatureEmbedding` joined on."""
    tables = [layer.embeddings.numpy() for layer in embedding.embeddings]
    if embedding.lists:
        tables.append(np.eye(1 + embedding.lists)[:, 1:])
    features = graph.input("features", TensorProto.INT32, len(tables))
    parts = [vectors]
    for column, table in enumerate(tables):
        parts.append(graph.add("Gather", table, graph.add("Gather", features, column, axis=2)))
    return graph.add("Concat", *parts, axis=-1)


def _bilstm(graph: Graph, bilstm: Any, vectors: Value, mask: Value | None) -> Value:
    def in_onnx_order(weights: np.ndarray) -> np.ndarray:
        i, f, g, o = np.split(weights, 4, axis=-1)
        return np.concatenate([i, o, f, g], axis=-1).T

    weights = [in_onnx_order(array) for array in bilstm.stock.get_weights()]  # of one direction, then of the other
    kernels, recurrent_kernels, biases = (np.stack(weights[first::3]) for first in range(3))
    biases = np.hstack([biases, np.zeros_like(biases)])  # ONNX has a second bias, for the recurrent product
    lengths = ""
    if mask:
        lengths = graph.add("ReduceSum", graph.add("Cast", mask, to=TensorProto.INT32), [1], keepdims=0)

    steps_first = graph.add("Transpose", vectors, perm=(1, 0, 2))
    inputs = (steps_first, kernels, recurrent_kernels, biases, lengths)
    states = graph.add("LSTM", *inputs, direction="bidirectional", hidden_size=bilstm.units)
    states = graph.add("Transpose", states, perm=(2, 0, 1, 3))  # (windows, pieces, directions, units)
    return graph.add("Reshape", states, [0, 0, 2 * bilstm.units])


def _encoder(graph: Graph, encoder: Any, pieces: Value, mask: Value) -> list[Value]:
    """What `BertEncoder.call` gives."""
    architecture = encoder.architecture
    positions = encoder.positions.embeddings.numpy()[architecture.first_position :]
    if architecture.segments:
        positions = positions + encoder.segments.embeddings.numpy()[0]
    positions = graph.add("Slice", positions, [0], graph.add("Shape", pieces, start=1), [0])
    embedded = graph.add("Add", _embedded(graph, encoder.pieces.embeddings.numpy(), pieces), positions)
    penalty = graph.add("Unsqueeze", graph.add("Where", mask, 0.0, -3e4), [1, 2])  # (windows, 1, 1, pieces)

    states = [_normalised(graph, encoder.norm, embedded)]
    for block in encoder.blocks:
        states.append(_block(graph, block, states[-1], penalty))
    return states


def _block(graph: Graph, block: Any, states: Value, penalty: Value) -> Value:
    """What `TransformerBlock.call` gives."""
    heads = block.architecture.heads
    width = block.architecture.width

    def by_head(values: Value, order: tuple[int, ...]) -> Value:
        return graph.add("Transpose", graph.add("Reshape", values, [0, 0, heads, width // heads]), perm=order)

    projected = _dense(graph, [block.query, block.key, block.value], states)
    query, key, value = graph.add("Split", projected, outputs=3, num_outputs=3, axis=-1)
    scores = graph.add("MatMul", by_head(query, (0, 2, 1, 3)), by_head(key, (0, 2, 3, 1)))
    scores = graph.add("Add", graph.add("Mul", scores, (width // heads) ** -0.5), penalty)
    mixed = graph.add("MatMul", graph.add("Softmax", scores), by_head(value, (0, 2, 1, 3)))
    mixed = graph.add("Reshape", graph.add("Transpose", mixed, perm=(0, 2, 1, 3)), [0, 0, width])
    attended = _dense(graph, [block.attention_output], mixed)
    states = _normalised(graph, block.attention_norm, graph.add("Add", states, attended))

    expanded = graph.add("Gelu", _dense(graph, [block.inner], states))
    return _normalised(graph, block.outer_norm, graph.add("Add", states, _dense(graph, [block.outer], expanded)))


def _normalised(graph: Graph, norm: Any, values: Value) -> Value:
    return graph.add("LayerNormalization", values, *norm.get_weights(), epsilon=norm.epsilon)


def _embedded(graph: Graph, table: np.ndarray, pieces: Value) -> Value:
    """The `table`'s row for each of the `pieces`. In int8, each row has a scale of its own."""
    if graph.outliers is None:
        return graph.add("Gather", table, pieces)
    scales = _scales(np.abs(table).max(axis=1, keepdims=True))
    rows = graph.add("Gather", np.rint(table / scales).astype(np.int8), pieces)
    return graph.add("Mul", graph.add("Cast", rows, to=TensorProto.FLOAT), graph.add("Gather", scales, pieces))


def _dense(graph: Graph, layers: Sequence[Any], inputs: Value) -> Value:
    """The outputs of dense `layers` that read the same `inputs`, side by side.

    In int8, one scale serves all the inputs of a window. The outliers would leave the rest only a few of the 256
    steps, so they are multiplied apart, in float32, as in Dettmers et al.'s LLM.int8().
    """
    kernel = np.hstack([layer.kernel.numpy() for layer in layers])
    bias = np.hstack([layer.bias.numpy() for layer in layers])
    name = f"dense_{len(graph.dense_inputs)}"
    graph.dense_inputs[name] = inputs
    if graph.outliers is None:
        return graph.add("Add", graph.add("MatMul", inputs, kernel), bias)

    outliers = graph.outliers[name]
    is_ordinary = np.ones(len(kernel), np.float32)
    is_ordinary[outliers] = 0
    steps, scales = quantised(kernel * is_ordinary[:, None])
    ordinary = graph.add("Mul", inputs, is_ordinary)
    in_int8 = graph.add("DynamicQuantizeMatMul", ordinary, steps, scales, "", bias, domain="com.microsoft")
    in_float32 = graph.add("MatMul", graph.add("Gather", inputs, outliers, axis=-1), kernel[outliers])
    return graph.add("Add", in_int8, in_float32)


def quantised(kernel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A `kernel`, (inputs, outputs), as int8 and a scale for each output.

    A processor with AVX2 alone adds the products of two neighbouring inputs in 16 bits, and clips what does not
    fit. Inputs reach 255, so two neighbouring weights may come to 128 at most, rounding included.
    """
    pairs = np.add.reduceat(kernel, np.arange(0, len(kernel), 2))
    scales = _scales(np.maximum(np.abs(kernel).max(axis=0), np.abs(pairs).max(axis=0)))
    return np.rint(kernel / scales).astype(np.int8), scales


def _scales(largest: np.ndarray) -> np.ndarray:
    """Those that take the `largest` values to 127."""
    return np.maximum(largest, 1e-30) / 127
