"""Compares the C convolution, through Network, with a reference implementation in numpy."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from glyphspot.errors import ModelError
from glyphspot.kernels import native, network, threads
from glyphspot.kernels.layers import INPUT_NAME, Layer, resolve_layer_inputs
from glyphspot.kernels.network import BLOCK_SIZE, Network
from glyphspot_server.training.detector.architecture import PROPOSAL_LAYERS, REFINEMENT_LAYERS
from glyphspot_server.training.recognizer.architecture import RECOGNIZER_CONFIGS


@pytest.fixture(autouse=True, params=["baseline", "avx2", "vnni"])
def select_instruction_set(request, monkeypatch):
    """If the CPU lacks an instruction set, the previous one runs again."""
    monkeypatch.setattr(network, "_MAX_INSTRUCTION_SET", request.param_index)


def make_random_state_dict(layers, rng):
    state_dict = {}
    for layer, _, input_channels in resolve_layer_inputs(layers):
        shape = (layer.channels, *layer.kernel, input_channels)
        gain = rng.uniform(0.5, 2, layer.channels) / 64 / np.sqrt(np.prod(shape[1:]))
        state_dict[f"net.{layer.name}.weights"] = rng.integers(-127, 128, shape, np.int8)
        state_dict[f"net.{layer.name}.scales"] = gain.astype(np.float32)
        state_dict[f"net.{layer.name}.biases"] = rng.normal(0, 50, layer.channels).astype(
            np.float32
        )
    return state_dict


def run_reference_network(layers, state_dict, image, compute_mask=None):
    feature_maps, strides = {INPUT_NAME: image.astype(np.int64)}, {INPUT_NAME: 1}
    for layer, source, _ in resolve_layer_inputs(layers, image.shape[2]):
        weights, scales, biases = (
            state_dict[f"net.{layer.name}.{suffix}"] for suffix in ("weights", "scales", "biases")
        )
        padded = np.pad(feature_maps[source], [(pad, pad) for pad in (*layer.padding, 0)])
        window_shape = (layer.kernel[0], (layer.kernel[1] - 1) * layer.dilation + 1)
        windows = np.lib.stride_tricks.sliding_window_view(padded, window_shape, (0, 1))
        windows = windows[:: layer.stride[0], :: layer.stride[1], :, :, :: layer.dilation]
        sums = np.einsum("yxcij,oijc->yxo", windows, weights.astype(np.int64))
        output = np.rint(sums.astype(np.float32) * scales + biases).astype(np.int64)
        output = output.clip(-32768, 32767)
        if layer.residual:
            rows, columns = np.indices(output.shape[:2]) >> layer.upsample_residual
            output += feature_maps[layer.residual][rows, columns]
        strides[layer.name] = strides[source] * layer.stride[0]
        if compute_mask is not None:
            output[
                ~compute_mask[
                    tuple(np.indices(output.shape[:2]) * strides[layer.name] // BLOCK_SIZE)
                ]
            ] = -32768
        feature_maps[layer.name] = output.clip(0 if layer.relu else -32768, 32767)
    return feature_maps[layers[-1].name]


@pytest.mark.parametrize(
    ("layers", "size"),
    [
        (PROPOSAL_LAYERS, (4, 4)),
        (PROPOSAL_LAYERS, (75, 131)),
        (REFINEMENT_LAYERS, (32, 4)),
        (REFINEMENT_LAYERS, (32, 92)),
        (RECOGNIZER_CONFIGS["latin"].architecture.layers, (16, 60)),
    ],
)
def test_network_matches_reference(layers, size):
    rng = np.random.default_rng(size)
    state_dict = make_random_state_dict(layers, rng)
    image = rng.integers(0, 256, (size[0], size[1] + 3, 4), np.uint8)[:, 3:]
    expected = run_reference_network(layers, state_dict, image)
    assert expected.std() > 10
    np.testing.assert_array_equal(Network(layers, state_dict, "net")(image), expected)


def test_masked_blocks_are_skipped_in_every_layer():
    rng = np.random.default_rng(0)
    state_dict, compute_mask = (
        make_random_state_dict(PROPOSAL_LAYERS, rng),
        rng.random((4, 9)) < 0.6,
    )
    image = rng.integers(0, 256, (120, 275, 4), np.uint8)

    output = Network(PROPOSAL_LAYERS, state_dict, "net")(image, compute_mask)

    np.testing.assert_array_equal(
        output, run_reference_network(PROPOSAL_LAYERS, state_dict, image, compute_mask)
    )


@pytest.mark.parametrize(
    ("layers", "size"), [(PROPOSAL_LAYERS, (200, 275)), (REFINEMENT_LAYERS, (32, 900))]
)
def test_two_threads_match_one_thread(layers, size, monkeypatch):
    def run_on_two_threads(address, *spans):
        with ThreadPoolExecutor(2) as pool:
            return [
                *pool.map(native.convolve, [native.ForwardPass.from_address(address)] * 2, (0, 1))
            ]

    rng = np.random.default_rng(0)
    model = Network(layers, make_random_state_dict(layers, rng), "net")
    image = rng.integers(0, 256, (*size, 4), np.uint8)
    single_threaded = model(image)
    monkeypatch.setattr(threads, "thread_runner", run_on_two_threads)
    np.testing.assert_array_equal(model(image), single_threaded)


def test_undersized_compute_mask_is_rejected():
    proposal_network = Network(
        PROPOSAL_LAYERS, make_random_state_dict(PROPOSAL_LAYERS, np.random.default_rng(0)), "net"
    )
    with pytest.raises(ModelError, match="does not fit a compute_mask"):
        proposal_network(np.zeros((64, 96, 4), np.uint8), np.ones((2, 2), bool))


@pytest.mark.parametrize(("channels", "weight"), [(168, 127), (336, 127), (168, -128)])
@pytest.mark.parametrize("input_values", [(0, 4095), (4095, 4095), (0, 4096), (-1, 9)])
def test_winograd_is_exact_within_its_range_and_unused_outside_it(channels, weight, input_values):
    layers = [Layer("only", 8, (1, 3), relu=False)]
    state_dict = {
        "net.only.weights": np.full((8, 1, 3, channels), weight),
        "net.only.scales": np.full(8, 2**-15, np.float32),
        "net.only.biases": np.zeros(8, np.float32),
    }
    row = (
        np.random.default_rng(0)
        .choice(input_values, (1, 400, 1))
        .repeat(channels, 2)
        .astype(np.int16)
    )
    output = Network(layers, state_dict, "net", channels)(row)
    np.testing.assert_array_equal(output, run_reference_network(layers, state_dict, row))


def test_outputs_saturate_instead_of_wrapping():
    layers = [Layer("only", 8, (1, 1), relu=False)]
    signs = np.repeat([1, -1], 4)
    state_dict = {
        "net.only.weights": np.tile((127 * signs)[:, None, None, None], 4),
        "net.only.scales": np.ones(8),
        "net.only.biases": np.zeros(8),
    }
    output = Network(layers, state_dict, "net")(np.full((1, 1, 4), 255, np.uint8))
    assert output.ravel().tolist() == [32767] * 4 + [-32768] * 4
