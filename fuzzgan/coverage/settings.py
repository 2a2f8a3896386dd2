from fuzzgan.settings import Section, Share


class CoverageSettings(Section):
    threshold: Share
