"""The figures that the paper reports, for each subject. None of these is a result of ours."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Published:
    title: str
    target: str
    # Other data can come in LSUN's format. Where these are given, they tell it apart.
    categories: tuple[str, ...]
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
    raters: int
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
        target="LeNet-1",
        categories=(),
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
        raters=30,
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
    ),
    "lsun": Published(
        title="LSUN",
        target="VGG-11",
        categories=("bridge", "dining_room", "restaurant", "tower"),
        classes=4,
        layers=15,
        neurons=4763,
        accuracy=0.934,
        image_size="64×64",
        training_images=2_810_853,
        learning_rate=0.0004,
        batch_size=128,
        epochs=1200,
        lambda1=0.1,
        architecture={
            "Encoder": "Linear, ResidualBlock × 2",
            "Transformers": "Embedding, Linear, ResidualBlock × 2",
            "Reconstructor": "ResidualBlock × 8, BatchNorm2d, Upsample, "
            "(Conv2d + BatchNorm2d + LeakyReLU) × 2, Conv2d, Sigmoid",
            "Discriminator": "ResidualBlock × 4, Linear",
        },
        raters=30,
        human_accuracy=0.5708,
        inception_real=6.9967,
        inception_generated=4.8107,
        error_rate=0.755,
        neuron_examples={
            "c": ((0.0251, 0.3373, 0), (0.0233, 0.5062, 35)),
            "d": ((1.9899, 0.8386, 96), (2.9897, 0.8192, 100)),
        },
        sampled_neurons=10,
        output_gain=0.4295,
        activation_gain=1.4615,
        coverage=0.786,
        coverage_tests=1000,
        retraining_gain=0.237,
    ),
}
