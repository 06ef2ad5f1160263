"""Synthetic test scenes for the papers' experiments and accuracy tests."""

from dataclasses import replace

from glyphspot_server.training.synthetic.scenes import BackgroundSampler, SceneGenerator


def generate_held_out_scenes(examples, config, count):
    """Return an iterator of `count` scenes whose fonts and backgrounds training never uses."""
    held_out_examples = [example for example in examples if example.held_out]
    backgrounds = BackgroundSampler(held_out_examples, include_public=False)
    return map(SceneGenerator(backgrounds, replace(config, held_out=True)), range(count))
