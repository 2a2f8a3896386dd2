"""The figures that the paper reports, for each subject. None of these is a result of ours."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Published:
    title: str
    classes: int
    layers: int
    neurons: int
    accuracy: float
    image_size: str
    training_images: int
    learning_rate: float
    batch_size: int
    epochs: int
    lambda1: float
    architecture: dict[str, str]
    human_accuracy: float
    inception_real: float
    inception_generated: float
    error_rate: float
    # Original output, processed output and activations: on real images, then on generated ones.
    neuron_examples: dict[str, tuple[tuple[float, float, int], tuple[float, float, int]]]
    sampled_neurons: int
    output_gain: float
    activation_gain: float
    coverage: float
    coverage_tests: int
    retraining_gain: float


PUBLISHED = {
    "mnist": Published(
        title="MNIST",
        classes=10,
        layers=6,
        neurons=52,
        accuracy=0.983,
        image_size="28×28",
        training_images=60_000,
        learning_rate=0.0002,
        batch_size=128,
        epochs=100,
        lambda1=0.5,
        architecture={
            "Encoder": "Embedding, Linear",
            "Transformers": "Embedding, Linear",
            "Reconstructor": "ResidualBlock × 5, ReLU, Conv2d, Tanh",
            "Discriminator": "(Conv2d + LeakyReLU + Dropout) × 4, Linear, Sigmoid",
        },
        human_accuracy=0.4917,
        inception_real=2.5218,
        inception_generated=2.5237,
        error_rate=0.535,
        neuron_examples={
            "a": ((1.1183, 0.5964, 61), (1.9561, 0.8560, 100)),
            "b": ((-44.81, 0.6130, 57), (-70.08, 0.9853, 100)),
        },
        sampled_neurons=12,
        output_gain=0.7622,
        activation_gain=1.0890,
        coverage=1.0,
        coverage_tests=100,
        retraining_gain=0.3712,
    )
}
