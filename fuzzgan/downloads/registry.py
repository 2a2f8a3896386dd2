"""The kinds of the `download` and `prepare` sections, by subject."""

from fuzzgan.core.settings import Section
from fuzzgan.downloads.lsun import LsunDownloadSettings
from fuzzgan.downloads.lsun_store import LsunPrepareSettings
from fuzzgan.downloads.mnist import MnistDownloadSettings

DOWNLOADS: dict[str, type[Section]] = {"mnist": MnistDownloadSettings, "lsun": LsunDownloadSettings}
PREPARATIONS: dict[str, type[Section]] = {"mnist": Section, "lsun": LsunPrepareSettings}
