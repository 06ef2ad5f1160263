"""A recognizer's network and loss in the training loop, with validation and export."""

from pathlib import Path

import numpy as np
import torch

from glyphspot.kernels.network import ACTIVATION_SCALE
from glyphspot.model_io import StateDict
from glyphspot.recognition.model import CONFIDENCE_FEATURE_NAMES

from ..networks.torch_network import TorchNetwork
from ..networks.trainer import BatchSampler, Trainer, TrainingConfig
from ..quantization import dequantize_layer, quantize_layer
from .architecture import EMBEDDING_SIZE, FRAMES_PER_POSITION, NETWORK_PREFIX, RecognizerConfig
from .augmentation import render_batch
from .cjk_characters import get_language_bits
from .crops import Chunk
from .line_pool import pack_chunk
from .loss import RecognitionLoss
from .targets import LabelEncoder

_CLASSIFIER_PREFIX = "characters.table"
_PADDING_BIAS = -99  # of the classifier rows that only fill it to a multiple of 8


class RecognizerTrainer(Trainer):
    """`validation_chunks` are held-out lines. The best checkpoint has their best mean accuracy."""

    def __init__(
        self,
        config: RecognizerConfig,
        work_directory: Path,
        seed: int,
        *,
        full_run_steps: int,
        batch_multiplier: int = 1,
        device: str = "cpu",
        validation_chunks: tuple[Chunk, ...] = (),
    ) -> None:
        torch.manual_seed(seed)
        self._architecture, self._validation_chunks = config.architecture, validation_chunks
        self.loss = RecognitionLoss(config.architecture)
        training_config = TrainingConfig(
            NETWORK_PREFIX,
            config.architecture.layers,
            self.loss,
            full_run_steps,
            batch_multiplier,
            device,
            progress_row=2,
            validate=self._compute_accuracy if validation_chunks else None,
        )
        super().__init__(training_config, work_directory / config.name, seed)
        self.title = f"{config.name} recognizer"

    def initialize_weights(self, state_dict: StateDict | None, sample_batch: BatchSampler) -> None:
        """Start from `state_dict`, or from random weights. A resumed run keeps its checkpoint."""
        if self.step:
            return
        if state_dict is None:
            self._tie_frame_weights()
            return
        if self._architecture.cjk_characters and f"{_CLASSIFIER_PREFIX}.weights" in state_dict:
            weights = dequantize_layer(state_dict, _CLASSIFIER_PREFIX, 0, ACTIVATION_SCALE)
            self.loss.load_classifier(*weights)
        self.load_pretrained(state_dict, sample_batch)

    def export_weights(self) -> StateDict:
        """The quantized model, with an uncalibrated confidence of 0.5 for every word."""
        state_dict = {
            **self.network.quantize(NETWORK_PREFIX),
            "alphabet": np.array([*map(ord, self._architecture.alphabet)]),
            "width_scale": np.array(self._architecture.width_scale),
            "confidence.weights": np.zeros(len(CONFIDENCE_FEATURE_NAMES)),
            "confidence.bias": np.array(0.0),
        }
        return {**state_dict, **self._export_classifier()}

    @torch.no_grad()
    def _tie_frame_weights(self) -> None:
        """Otherwise each symbol specializes in one frame of a position, and a letter between two
        positions is emitted twice or not at all."""
        size, head = len(self._architecture.alphabet), self.network.stages[-1][2].weights
        head[size : FRAMES_PER_POSITION * size] = head[:size].repeat(FRAMES_PER_POSITION - 1, 1)

    def _compute_accuracy(self, network: TorchNetwork) -> float:
        encoder, accuracies = LabelEncoder(self._architecture), []
        for chunk in self._validation_chunks:
            batch = pack_chunk(chunk, self._architecture.width_scale, self._config.device)
            outputs = network(render_batch(batch))
            accuracies.append(np.mean(self.loss.match_lines(outputs, encoder.encode_batch(batch))))
        return float(np.mean(accuracies))

    def _export_classifier(self) -> StateDict:
        if not (characters := self._architecture.cjk_characters):
            return {}
        padding = -len(characters) % 8
        weights, biases = (tensor.numpy(force=True) for tensor in self.loss.classifier)
        weights = np.pad(weights, ((0, padding), (0, 0))).reshape(-1, 1, 1, EMBEDDING_SIZE)
        biases = np.pad(biases, (0, padding), constant_values=_PADDING_BIAS)
        characters += "\0" * padding
        return {
            **quantize_layer(_CLASSIFIER_PREFIX, weights, biases, 0, ACTIVATION_SCALE),
            "characters.codes": np.array([*map(ord, characters)]),
            "characters.usage": np.array([*map(get_language_bits, characters)], np.uint8),
        }
