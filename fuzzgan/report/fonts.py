"""Names in any script: Matplotlib's own font has no Chinese, Japanese or Korean."""

from contextlib import suppress
from unicodedata import east_asian_width

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from fuzzgan.core.errors import some, warn


def width_of(text: str) -> int:
    """In Latin letters."""
    return sum(1 + (east_asian_width(letter) in "WF") for letter in text)


def _lacking(letters: set[str], font: str) -> set[str]:
    with suppress(OSError, RuntimeError):  # A system may hold fonts that FreeType refuses.
        face = font_manager.get_font(font)
        if face.scalable:
            return {letter for letter in letters if not face.get_char_index(ord(letter))}
    return letters


def find_fonts(figure: Figure) -> None:
    """Add installed fonts for what the usual one lacks. A letter in none is drawn as its number."""
    texts = figure.findobj(Text)
    letters = {letter for text in texts for letter in text.get_text()} - {"\n"}
    if not (lacking := _lacking(letters, font_manager.findfont("DejaVu Sans"))):
        return
    families = ["DejaVu Sans"]
    # Not from Matplotlib's cache, which misses fonts installed later. Upright sans-serif is first.
    installed = font_manager.findSystemFonts()
    for font in sorted(installed, key=lambda f: ("Bold" in f, "Sans" not in f, f)):
        if lacking and (left := _lacking(lacking, font)) != lacking:
            font_manager.fontManager.addfont(font)
            families.append(font_manager.get_font(font).family_name)
            lacking = left
    if lacking:
        warn([f"No font here has {some(sorted(lacking))}. Install one, such as Noto Sans CJK."])
    numbers = {ord(letter): f"<{ord(letter):X}>" for letter in lacking}
    for text in texts:
        text.set(text=text.get_text().translate(numbers), fontfamily=families)
