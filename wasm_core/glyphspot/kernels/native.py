"""ctypes bindings of glyphspot.h, which documents each function, for CPython and Pyodide."""

import ctypes
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

_LIBRARY_SUFFIX = ".wasm" if sys.platform == "emscripten" else ".so"
_library = ctypes.CDLL(str(Path(__file__).with_name("libglyphspot" + _LIBRARY_SUFFIX)))

_INT, _FLOAT, _POINTER = ctypes.c_int32, ctypes.c_float, ctypes.c_void_p


def _define_fields(pointer_names: str, integer_names: str) -> list[tuple[str, type]]:
    return [
        *((name, _POINTER) for name in pointer_names.split()),
        *((name, _INT) for name in integer_names.split()),
    ]


class Image(ctypes.Structure):
    _fields_ = _define_fields("values", "height width channels value_size row_stride")


class ConvLayer(ctypes.Structure):
    _fields_ = _define_fields(
        "weights scales biases",
        "height width stride_y stride_x pad_y pad_x dilation_x source residual residual_shift "
        "mask_shift activation_min max_instruction_set use_winograd",
    )


class ForwardPass(ctypes.Structure):
    _fields_ = (
        ("layers", ctypes.POINTER(ConvLayer)),
        ("feature_maps", ctypes.POINTER(Image)),
        *_define_fields("progress", "layer_count"),
        ("mask", Image),
    )


class Pyramid(ctypes.Structure):
    _fields_ = _define_fields("pixels levels", "level_count size")


_IMAGE, _CONV_LAYER, _PYRAMID = map(ctypes.POINTER, (Image, ConvLayer, Pyramid))


def wrap_image(array: NDArray[Any]) -> Image:
    """Return a zero-copy gs_image of a (height, width[, channels]) array with contiguous rows."""
    height, width = array.shape[:2]
    channels = array.shape[2] if array.ndim == 3 else 1
    image = Image(array.ctypes.data, height, width, channels, array.itemsize, array.strides[0])
    image.owner = array  # keeps a temporary alive for as long as C may read it
    return image


def wrap_buffer(array: NDArray[Any]) -> ctypes.Array[ctypes.c_char]:
    return (ctypes.c_char * array.nbytes).from_buffer(array.data)


def _bind(name: str, *argument_types: type, returns_int: bool = False) -> Callable[..., Any]:
    function = getattr(_library, f"gs_{name}")
    function.argtypes, function.restype = argument_types, _INT if returns_int else None
    return function  # type: ignore[no-any-return]


resize = _bind("resize", _IMAGE, _IMAGE, *[_FLOAT] * 4, _POINTER)
downsample_2x = _bind("downsample_2x", _IMAGE, _IMAGE)
sample_crops = _bind("sample_crops", _IMAGE, _POINTER, _INT, _IMAGE)
is_opaque = _bind("is_opaque", _IMAGE, returns_int=True)
convert_to_gray = _bind("convert_to_gray", _IMAGE, _IMAGE)
standardize_crops = _bind("standardize_crops", _IMAGE, _POINTER, _INT, _IMAGE)
dilate = _bind("dilate", _IMAGE, _INT, _POINTER, _IMAGE)
pack_weights = _bind("pack_weights", _POINTER, _INT, _INT, _CONV_LAYER)
convolve = _bind("convolve", ctypes.POINTER(ForwardPass), _INT)

build_pyramid = _bind("build_pyramid", _IMAGE, _PYRAMID, _POINTER)
find_fastext_keypoints = _bind(
    "find_fastext_keypoints", _PYRAMID, _INT, _INT, _POINTER, _POINTER, returns_int=True
)
find_fastroke_keypoints = _bind(
    "find_fastroke_keypoints", _PYRAMID, _INT, _POINTER, _POINTER, returns_int=True
)
find_second_seeds = _bind(
    "find_second_seeds", _PYRAMID, _INT, _POINTER, _INT, _POINTER, returns_int=True
)
limit_keypoints = _bind(
    "limit_keypoints", _PYRAMID, _POINTER, _INT, _INT, _POINTER, returns_int=True
)
fill_regions = _bind(
    "fill_regions", _PYRAMID, _POINTER, _INT, *[_POINTER] * 5, _INT, returns_int=True
)
describe_regions = _bind("describe_regions", _IMAGE, _PYRAMID, _POINTER, _INT, _POINTER, _POINTER)
measure_shapes = _bind("measure_shapes", _POINTER, _INT, *[_POINTER] * 4)
compute_character_stroke_areas = _bind(
    "compute_character_stroke_areas",
    _PYRAMID,
    _INT,
    _INT,
    _POINTER,
    _INT,
    _POINTER,
    _INT,
    *[_POINTER] * 3,
)
probe_lines = _bind("probe_lines", _PYRAMID, _POINTER, _INT, _POINTER, _POINTER, returns_int=True)
compute_hog = _bind("compute_hog", _IMAGE, _POINTER, _POINTER)
normalize_hog = _bind("normalize_hog", _POINTER, _INT, _FLOAT, _POINTER, _POINTER)
