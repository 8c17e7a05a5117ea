"""Notice text that the PDF would show as empty boxes."""

from analysis.features.encoding import Category
from analysis.notes import worded
from analysis.study.study import Study

_FIRST_UNBUNDLED = 0x2E80  # from here on come the CJK scripts, which no bundled font covers


def lacks_font(study: Study) -> bool:
    schema = study.schema
    texts = [column.name + worded(column.notes) for column in (schema.target, *schema.columns)]
    texts += [
        "".join(feature.levels) for feature in schema.features if isinstance(feature, Category)
    ]
    texts += [study.settings.title or "", study.unit, schema.source.file]
    letters = [c for c in "".join(texts) if ord(c) >= _FIRST_UNBUNDLED and c.isalpha()]
    if not letters:
        return False
    from matplotlib.font_manager import findSystemFonts, get_font

    def covers(path: str) -> bool:
        try:
            return bool(get_font(path).get_char_index(ord(letters[0])))
        except OSError, RuntimeError:  # a font file that FreeType cannot open
            return False

    return not any(map(covers, findSystemFonts()))
