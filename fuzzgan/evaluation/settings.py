from fuzzgan.settings import Count, Section


class SampleSettings(Section):
    candidates: Count
    tests: Count


class InceptionSettings(Section):
    enabled: bool
    weights: str
    images: Count


class EnhancementSettings(Section):
    neurons: Count
    images: Count
    suite_size: Count
    max_attempts: Count
    runs: Count


class RepairSettings(Section):
    real_images: Count
