import tensorflow as tf

from .draw import FLOATS, Input, draws, laid_out


@draws
def layer_normalization(draw):
    epsilon = draw.choice([1e-3, 1e-4, 2e-5])
    if draw.flip():
        known = [draw.randint(3, 8) for _ in range(draw.randint(1, 2))]
        x = Input([*draw.dims(1, 3), *known])
        gamma, beta = (tf.constant_initializer(draw.weights(known)) for _ in range(2))
        layer = tf.keras.layers.LayerNormalization(
            list(range(-len(known), 0)), epsilon, gamma_initializer=gamma, beta_initializer=beta
        )
        layer.build(x.spec.shape)
        return layer, x
    layout, scale, offset = draw.choice(["NHWC", "NCHW", "NDHWC"]), draw.weights([3]), draw.weights([3])
    x = Input(laid_out(layout, draw.dim(), [draw.dim(2) for _ in layout[2:]], 3), draw.choice(FLOATS))
    options = {"epsilon": epsilon, "data_format": layout}
    return lambda x: tf.compat.v1.nn.fused_batch_norm(x, scale, offset, **options)[0], x


@draws
def local_response(draw):
    radius, bias = draw.randint(1, 5), draw.choice([0.5, 1.0, 2.0])
    alpha, beta, scale = draw.choice([1.0, 1e-4, 2e-5]), draw.choice([0.5, 0.75, 1.0]), draw.choice([1, 300])
    x = Input([*draw.dims(3, 3), draw.randint(2, 12)])
    return lambda x: tf.nn.lrn(x * scale, radius, bias, alpha, beta), x
