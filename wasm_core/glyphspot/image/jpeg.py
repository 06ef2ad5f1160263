"""A baseline JPEG encoder (ITU-T T.81), since Pyodide and Node have none.

It does not subsample chroma, which would blur colored text, and it optimizes its Huffman codes.
"""

import heapq
import struct
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..arrays import UInt8Array
from ..geometry.transforms import Rectangle
from .row_chunks import ChunkedImage

MAX_SIDE = 65_500  # libjpeg's limit

_CHUNK_PIXELS = 250_000
_RGB_TO_YCBCR = np.array(
    [[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], np.float32
)
_FREQUENCIES = np.arange(8)
_DCT_BASIS = (np.cos(np.outer(_FREQUENCIES + 0.5, _FREQUENCIES) * np.pi / 8) / 2).astype(np.float32)
_DCT_BASIS[:, 0] /= np.sqrt(2)
_ZIGZAG = np.array(
    sorted(range(64), key=lambda i: (i // 8 + i % 8, i if (i // 8 + i % 8) % 2 else -i))
)
# In zigzag order. A DC step of 8 keeps flat areas exact, so paper stays white and a cover black.
_QUANTIZATION_STEPS = 8 + 6 * (_ZIGZAG // 8 + _ZIGZAG % 8)
_DC_SYMBOL_OFFSET = 256  # the AC table's symbols come first
_END_OF_BLOCK_COLUMN = 64

# Each token's Huffman symbol, and the signed amplitude that follows it.
_Tokens = tuple[NDArray[np.int16], NDArray[np.int16]]


def encode_jpeg(image: ChunkedImage) -> bytes:
    """Return a JPEG with no metadata, of one component if `image.is_gray`."""
    component_ids = range(1, 2 if image.is_gray else 4)
    token_chunks = list(_tokenize_image(image))
    counts = np.sum([np.bincount(symbols, minlength=512) for symbols, _ in token_chunks], axis=0)
    ac_table, ac_codes = _build_huffman_table(counts[:_DC_SYMBOL_OFFSET].tolist())
    dc_table, dc_codes = _build_huffman_table(counts[_DC_SYMBOL_OFFSET:].tolist())
    frame = struct.pack(">BHHB", 8, image.height, image.width, len(component_ids))
    segments = {
        0xDB: bytes([0, *_QUANTIZATION_STEPS.tolist()]),
        0xC0: frame + b"".join(bytes([id, 0x11, 0]) for id in component_ids),
        0xC4: b"\x00" + dc_table + b"\x10" + ac_table,
        0xDA: bytes([len(component_ids), *(b for id in component_ids for b in (id, 0)), 0, 63, 0]),
    }
    header = b"".join(
        struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload
        for marker, payload in segments.items()
    )
    scan = b"".join(_pack_tokens(token_chunks, np.array(ac_codes + dc_codes)))
    return b"\xff\xd8" + header + scan.replace(b"\xff", b"\xff\x00") + b"\xff\xd9"


def _tokenize_image(image: ChunkedImage) -> Iterator[_Tokens]:
    row_count = 8 * max(1, _CHUNK_PIXELS // image.width // 8)
    previous_dc = np.zeros((1, 1 if image.is_gray else 3), np.int16)
    for top in range(0, image.height, row_count):
        region = Rectangle(0, top, image.width, min(row_count, image.height - top))
        blocks = _quantize_blocks(image.render_chunk(region), previous_dc.size)
        dc = np.concatenate((previous_dc, blocks[..., 0]))
        blocks[..., 0], previous_dc = dc[1:] - dc[:-1], dc[-1:]
        yield _tokenize_blocks(blocks.reshape(-1, 64))


def _quantize_blocks(pixels: UInt8Array, component_count: int) -> NDArray[np.int16]:
    """Return the (block, component, 64) DCT coefficients of RGBA `pixels`, in zigzag order."""
    rows, columns = (np.minimum(np.arange(-size % 8 + size), size - 1) for size in pixels.shape[:2])
    rgb = pixels[rows][:, columns, :3].reshape(-1, 3) - np.float32(128)
    samples = (rgb @ _RGB_TO_YCBCR[:component_count].T).reshape(
        len(rows) // 8, 8, -1, 8, component_count
    )
    blocks = samples.transpose(0, 2, 4, 1, 3)
    for _ in range(2):  # along the rows, then along the columns
        blocks = (blocks.reshape(-1, 8) @ _DCT_BASIS).reshape(-1, 8, 8).transpose(0, 2, 1)
    coefficients = blocks.reshape(-1, component_count, 64)[..., _ZIGZAG]
    quantized: NDArray[np.int16] = np.rint(coefficients / _QUANTIZATION_STEPS).astype(np.int16)
    return quantized


def _tokenize_blocks(blocks: NDArray[np.int16]) -> _Tokens:
    """Run-length code (n, 64) coefficients, whose DC terms are differences (T.81, F.1.2)."""
    columns = np.arange(_END_OF_BLOCK_COLUMN + 1, dtype=np.int8)
    amplitudes = np.column_stack((blocks, np.zeros(len(blocks), np.int16)))
    last_nonzero = np.maximum.accumulate((amplitudes != 0) * columns, axis=1)
    # A token is a DC term, a nonzero AC term, or each 16th zero of a run that precedes one.
    is_token = ((columns - last_nonzero) % 16 == 0) & (columns <= last_nonzero[:, -1:])
    is_token[:, _END_OF_BLOCK_COLUMN] = blocks[:, -1] == 0
    token_columns, token_amplitudes = np.nonzero(is_token)[1], amplitudes[is_token]
    zero_runs = np.diff(token_columns, prepend=0) - 1
    sizes = np.frexp(token_amplitudes)[1]
    symbols = np.where(token_columns == 0, _DC_SYMBOL_OFFSET, 16 * zero_runs) + sizes
    symbols[token_columns == _END_OF_BLOCK_COLUMN] = 0
    return symbols.astype(np.int16), token_amplitudes


def _build_huffman_table(counts: list[int]) -> tuple[bytes, list[tuple[int, int]]]:
    """Return the table's DHT bytes, and (code, bit count) for each of the 256 symbols."""
    # Raising rare counts keeps codes within 16 bits. Symbol 256 takes the reserved all-ones code.
    min_count = sum(counts) // 1024 + 1
    weights = {symbol: max(count, min_count) for symbol, count in enumerate(counts) if count}
    weights[256] = 0
    lengths = dict.fromkeys(weights, 0)
    subtrees = sorted((weight, [symbol]) for symbol, weight in weights.items())
    while len(subtrees) > 1:
        (weight, symbols), (other_weight, other_symbols) = map(heapq.heappop, [subtrees] * 2)
        heapq.heappush(subtrees, (weight + other_weight, symbols + other_symbols))
        lengths |= {symbol: lengths[symbol] + 1 for symbol in symbols + other_symbols}
    del lengths[256]
    symbols = sorted(lengths, key=lengths.__getitem__)
    codes, next_code = [(0, 0)] * 256, 0  # `next_code` is left-aligned in 16 bits
    for symbol in symbols:
        codes[symbol] = next_code >> 16 - lengths[symbol], lengths[symbol]
        next_code += 1 << 16 - lengths[symbol]
    length_counts = [[*lengths.values()].count(length) for length in range(1, 17)]
    return bytes(length_counts + symbols), codes


def _pack_tokens(token_chunks: list[_Tokens], codes: NDArray[np.int_]) -> Iterator[bytes]:
    """Yield the tokens' bits. `codes` is (512, 2): each symbol's code and bit count."""
    bits = np.empty(0, np.uint8)
    for symbols, amplitudes in token_chunks:
        sizes = (symbols & 15).astype(np.int32)
        amplitude_bits = (amplitudes - (amplitudes < 0)) & (1 << sizes) - 1
        words = (codes[symbols, 0] << sizes | amplitude_bits).astype(">u4")
        is_used = np.arange(32, 0, -1) <= (codes[symbols, 1] + sizes)[:, None]
        bits = np.concatenate((bits, np.unpackbits(words.view(np.uint8))[is_used.ravel()]))
        whole_bytes, bits = np.split(bits, [len(bits) // 8 * 8])
        yield np.packbits(whole_bytes).tobytes()
    yield (~np.packbits(1 - bits)).tobytes()  # padded with ones
