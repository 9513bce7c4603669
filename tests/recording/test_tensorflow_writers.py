"""Files and objects made by whichever TensorFlow is installed. None of them needs TF-TRT."""

from collections import Counter

import pytest

import tftrt_board
from tftrt_board.catalog import Catalog, Options, load_run

pytestmark = pytest.mark.tensorflow

OPS = {"MatMul": 1, "AddV2": 1, "Relu": 1}
WEIGHT_BYTES = 256 * 256 * 4


@pytest.fixture(scope="module")
def tf():
    return pytest.importorskip("tensorflow")


@pytest.fixture
def net(tf):
    module = tf.Module()
    module.kernel = tf.Variable(tf.random.normal([256, 256]))
    bias = tf.random.normal([256])
    spec = [tf.TensorSpec([None, 256], name="features")]
    module.dense = tf.function(lambda x: tf.nn.relu(x @ module.kernel + bias), spec, autograph=False)
    module.squash = tf.function(lambda x: tf.tanh(x), spec, autograph=False)
    return module


@pytest.fixture
def graph(tf):
    with tf.Graph().as_default() as graph:
        features = tf.compat.v1.placeholder(tf.float32, [None, 256], name="features")
        weights = tf.constant([[float(index) for index in range(256)]] * 256)
        tf.nn.relu(features @ weights + 1.0)
    return graph


def ops(analysis):
    return Counter(op.type for op in analysis.run.graph.ops.values() if not op.is_plumbing)


def test_summary_graph(tf, net, tmp_path):
    writer = tf.summary.create_file_writer(str(tmp_path))
    with writer.as_default():
        tf.summary.scalar("loss", 1.0, step=0)
        tf.summary.graph(net.dense.get_concrete_function().graph)
    writer.close()
    assert ops(load_run(tmp_path)) == OPS


def test_trace_export(tf, net, tmp_path):
    features = tf.ones([1, 256])
    writer = tf.summary.create_file_writer(str(tmp_path))
    tf.summary.trace_on(graph=True)
    net.dense(features)
    with writer.as_default():
        tf.summary.trace_export("dense", step=0)
    writer.close()
    assert ops(load_run(tmp_path)) == OPS


@pytest.mark.parametrize("as_meta_graph", [False, True])
def test_v1_file_writer(tf, graph, tmp_path, as_meta_graph):
    with graph.as_default(), tf.compat.v1.summary.FileWriter(str(tmp_path)) as writer:
        if as_meta_graph:
            writer.add_meta_graph(tf.compat.v1.train.export_meta_graph())
        else:
            writer.add_graph(graph)
    assert ops(load_run(tmp_path)) == OPS


def test_keras_callback(tf, tmp_path):
    model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(2, activation="softsign")])
    model.compile("sgd", "mse")
    model.fit(
        tf.ones([2, 4]), tf.ones([2, 2]), verbose=0, callbacks=[tf.keras.callbacks.TensorBoard(str(tmp_path))]
    )
    (file,) = tmp_path.glob("train/events.*")
    catalog = Catalog({"": str(tmp_path)})
    listing = catalog.listing(wait=None)
    assert listing.notices == []
    # Keras 2 logs its training step's graph. Keras 3 logs only a list of layers, which is no run.
    has_graph = any(event.graph_def for event in tf.compat.v1.train.summary_iterator(str(file)))
    assert [ops(catalog.open(run.name))["Softsign"] for run in listing.runs] == ([1] if has_graph else [])


@pytest.mark.parametrize("as_text", [False, True])
def test_saved_model_with_two_signatures(tf, net, tmp_path, as_text):
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    folder = tmp_path / "net"
    tf.saved_model.save(net, str(folder), signatures={"serving_default": net.dense, "squash": net.squash})
    if as_text:
        from google.protobuf import text_format

        binary = folder / "saved_model.pb"
        text = text_format.MessageToString(SavedModel.FromString(binary.read_bytes()))
        binary.with_suffix(".pbtxt").write_text(text)
        binary.unlink()
    catalog = Catalog({"": str(tmp_path)})
    listing = catalog.listing(wait=None)
    assert ([run.name for run in listing.runs], listing.notices) == (["net"], [])
    assert ops(catalog.open("net", Options())) == OPS
    assert ops(catalog.open("net", Options(signature="squash"))) == {"Tanh": 1}
    assert str(catalog.open("net", Options()).run.tensorflow) == ".".join(tf.__version__.split(".")[:2])


def test_log_graph_takes_a_concrete_function(net, tmp_path):
    tftrt_board.log_graph(tmp_path, net.dense.get_concrete_function())
    analysis = load_run(tmp_path)
    assert ops(analysis) == OPS
    assert len(analysis.run.graph.inputs) == 1  # and not the variable or the constant that it captured
    assert str(analysis.specs[analysis.run.graph.outputs[0]][0]) == "float32[?,256]"


def test_a_loaded_signature_reads_like_its_saved_model(tf, net, tmp_path):
    tf.saved_model.save(net, str(tmp_path / "net"), signatures=net.dense)
    loaded = tf.saved_model.load(str(tmp_path / "net"))
    tftrt_board.log_graph(tmp_path / "run", loaded.signatures["serving_default"])
    assert set(load_run(tmp_path / "run").run.graph.ops) == set(load_run(tmp_path / "net").run.graph.ops)


def test_log_graph_takes_a_graph_def_and_drops_its_weights(graph, tmp_path):
    tftrt_board.log_graph(tmp_path, graph.as_graph_def())
    analysis = load_run(tmp_path)
    assert ops(analysis) == OPS
    assert graph.as_graph_def().ByteSize() > WEIGHT_BYTES > 100 * len(analysis.run.model.graph_def.serialized)
