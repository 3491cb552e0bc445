"""What the name of a Tiled layer, or of a class, says about blocking."""

import enum
import re
import unicodedata

QUALITY = r"colli(?:sions?|d(?:ers?|es?|ing|able))|blocking|blocked|solids?"
THING = r"walls?|obstacles?"
DECOR = r"decor(?:ations?|ative|ated|s)?|shadows?"
OTHER_WORDS = r"wallpaper|wallet|wallow|wallflower|wallab|consolid|solidar"  # which only hold one of those
DENIALS_BEFORE = ("no", "non", "not", "un", "without")
DENIALS_AT_END = ("no", "none", "off", "false", "free", "less")
JOINERS = ("and", "with", "&", "+", ",", "/")
MAX_LENGTH = 1_000  # characters of a name that are looked at


class Meaning(enum.Enum):
    """What a name says."""

    NOTHING = enum.auto()
    BLOCKS = enum.auto()
    PASSES = enum.auto()
    UNCLEAR = enum.auto()


def is_blocking_class(name: str) -> bool:
    """Say whether a class is named by one word that blocks, such as Wall."""
    return bool(re.fullmatch(f"{QUALITY}|{THING}", name.strip().lower()))


def meaning_of(name: str) -> Meaning:
    """Return what a layer's name says, whether or not its words are run together."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:MAX_LENGTH])).lower()
    text = re.sub(OTHER_WORDS, " other ", text)
    if re.search(f"[a-z]no[nt]?(?:{QUALITY}|{THING})", text):  # "treesnocollision", but also "volcanowalls"
        return Meaning.UNCLEAR
    for pattern in (DECOR, f"{QUALITY}|{THING}"):
        text = re.sub(pattern, r" \g<0> ", text)
    words = [word for word in re.findall(r"[^\W_]+|[&+,/]", text) if word not in ("a", "an")]

    denied, phrases = list[str](), [list[str]()]
    for index, word in enumerate(words):
        is_denied = (index > 0 and words[index - 1] in DENIALS_BEFORE) or (
            index == len(words) - 2 and words[-1] in DENIALS_AT_END
        )
        if word in JOINERS:
            phrases.append([])
        else:
            (denied if is_denied else phrases[-1]).append(word)
    kept = [word for phrase in phrases for word in phrase]
    if not _has(kept, QUALITY, THING):
        return Meaning.PASSES if _has(denied, QUALITY, THING) or _has(kept, DECOR) else Meaning.NOTHING
    if _has(denied, QUALITY, THING):  # "walls, no collision" is clear, and "collision, no walls" is not
        return Meaning.UNCLEAR if _has(denied, THING) or _has(kept, QUALITY) else Meaning.PASSES
    meanings = {_meaning_of_phrase(phrase) for phrase in phrases} - {Meaning.NOTHING}
    return meanings.pop() if len(meanings) == 1 else Meaning.UNCLEAR


def _meaning_of_phrase(words: list[str]) -> Meaning:
    """Return what some words with no "and" among them say. Decor by itself says nothing about the other phrases."""
    if not _has(words, DECOR):
        return Meaning.BLOCKS if _has(words, QUALITY, THING) else Meaning.NOTHING
    if len(words) == 1:
        return Meaning.NOTHING
    if _has(words, QUALITY):  # "solid decor"
        return Meaning.UNCLEAR if _has(words, "shadows?") else Meaning.BLOCKS
    last = next(word for word in reversed(words) if _has([word], DECOR, THING))
    return Meaning.PASSES if _has([last], DECOR) else Meaning.UNCLEAR  # "wall decor", or "decorated walls"


def _has(words: list[str], *patterns: str) -> bool:
    return any(re.fullmatch(pattern, word) for pattern in patterns for word in words)
