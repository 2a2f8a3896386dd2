from fuzzgan.settings import Count, Section, Share


class ValiditySettings(Section):
    confidence: Share
    distinct_quantile: Share
    natural_quantile: Share
    references: Count
    sample: Count
    max_accuracy_gap: Share
    min_referee_pass_rate: Share
    min_referee_rejection: Share
    min_variety: Share
