"""The common words of a text column."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Indices
from analysis.reading.cells import Cells
from analysis.reading.privacy import ROWS_FOR_A_WORD, TEXTS_FOR_A_WORD

MOST_COMMON_WORDS = 400  # each pair of words is counted, so more would be slow
MOST_IN_A_ROW = 16  # its rarest, which say the most about it
PHRASES = 1.5  # words in an average text; with fewer, the texts are levels and no more
_LEARNING_TEXTS = 50_000  # enough to meet every common word
_HTML_TAG = r"</?[a-zA-Z][^<>]*>"


def _split(texts: pa.Array) -> tuple[Indices, pa.Array]:
    """Every word of every text, with the text's position. Each Chinese character is a word."""
    pieces = pc.utf8_split_whitespace(texts)
    encoded = pc.list_flatten(pieces).dictionary_encode()  # each distinct piece is tidied once
    spaced = pc.utf8_lower(pc.utf8_normalize(encoded.dictionary, "NFKC"))
    spaced = pc.replace_substring_regex(spaced, r"\S+@\S+|(\p{Han})", r" \1 ")  # no addresses
    words = pc.split_pattern_regex(spaced, r"[^\pL\pM\d.]+|\.+(\s|$)").take(encoded.indices)
    text_of = pc.list_parent_indices(pieces).take(pc.list_parent_indices(words))
    return text_of.to_numpy(), pc.list_flatten(words)


def common_words(cells: Cells) -> list[str]:
    """The commonest first. None, if the texts are single words: those are levels."""
    commonest = np.argsort(-cells.counts, kind="stable")[:_LEARNING_TEXTS]
    without_tags = pc.replace_substring_regex(cells.texts.take(commonest), _HTML_TAG, " ")
    text_of, words = _split(without_tags)
    found = pa.table({"text": text_of, "word": words}).filter(pc.not_equal(words, ""))
    found = found.group_by(["text", "word"], use_threads=False).aggregate([])
    if len(found) < PHRASES * len(commonest):
        return []
    rows_of_text = cells.counts[commonest]
    found = found.append_column("rows", pa.array(rows_of_text[found["text"].to_numpy()]))
    counts = found.group_by("word").aggregate([("text", "count"), ("rows", "sum")])
    counts = counts.sort_by([("rows_sum", "descending"), ("word", "ascending")])
    texts, rows = counts["text_count"].to_numpy(), counts["rows_sum"].to_numpy()
    useful = (texts >= TEXTS_FOR_A_WORD) & (rows >= ROWS_FOR_A_WORD) & (rows < len(cells.codes))
    kept: list[str] = counts["word"].filter(useful)[:MOST_COMMON_WORDS].to_pylist()
    return kept


def word_codes(cells: Cells, known: list[str]) -> tuple[Indices, Indices]:
    """For each row, its words' positions in `known`, rarest first, padded with len(known).
    And the position of its first word, which is len(known) if that is not known."""
    text_of, words = _split(cells.texts)
    codes = pc.fill_null(pc.index_in(words, pa.array(known)), -1).to_numpy()
    first = np.full(len(cells.texts), len(known), dtype=np.int16)
    starts = (np.diff(text_of, prepend=-1) > 0) & (codes >= 0)
    first[text_of[starts]] = codes[starts]
    pairs = np.unique(text_of[codes >= 0] * len(known) + (len(known) - 1 - codes[codes >= 0]))
    text_of, codes = pairs // len(known), len(known) - 1 - pairs % len(known)
    place = np.arange(len(pairs)) - np.searchsorted(text_of, text_of)
    width = min(int(place.max(initial=0)) + 1, MOST_IN_A_ROW)
    table = np.full((len(cells.texts), width), len(known), dtype=np.int16)
    table[text_of[place < width], place[place < width]] = codes[place < width]
    return table[cells.codes], first[cells.codes]
