"""Made-up free text, and a plain way of splitting it to check the core against."""

import re
import unicodedata

import numpy as np
import pandas as pd

TOPICS = {
    "kitchen": ["kettle", "toaster", "blender", "pan", "oven", "knife", "coffee", "bread"],
    "garden": ["spade", "hose", "mower", "seeds", "lawn", "roses", "shed", "compost"],
    "audio": ["speaker", "headphones", "bass", "cable", "volume", "radio", "album", "treble"],
}
PRAISE = ["excellent", "lovely", "sturdy", "perfect", "superb", "delighted", "reliable"]
BLAME = ["broken", "awful", "flimsy", "refund", "useless", "leaking", "disappointed"]
FILLER = ["the", "a", "it", "was", "and", "with", "after", "week", "today", "again", "arrived"]

AWKWARD = [
    None,
    "",
    " \t\n",
    "?!…",
    "Don\u2019t stop, don't STOP 'quoted' rock'n'roll it's'",
    "Straße in KÖLN; ΟΔΌΣ, Привет мир, İstanbul",
    "cafe\u0301 \u0301alone नमस्ते दुनिया مرحبا بالعالم 한국어 단어",
    "東京タワーへ行くbus 𠀀𠀁 ไม่ดี",
    "great👍👍 ❤️ 👨‍👩‍👧 ™ $5 x_y 3.14 ½",
    "<script>alert(1)</script> {{ x }} =SUM(A1)",
    "nul\0inside no\u00a0break \U000e0041 \U0010ffff",
    "a",
    "again " * 300,
]


def reviews(rows, seed=0):
    """Reviews whose words tell their `topic`, and whether the buyer was `happy`."""
    random = np.random.default_rng(seed)
    topics = random.choice(list(TOPICS), rows)
    happy = random.random(rows) < 0.5

    def write(topic, is_happy):
        words = [*random.choice(TOPICS[topic], 3), *random.choice(FILLER, random.integers(2, 9))]
        words += [*random.choice(PRAISE if is_happy else BLAME, 2), f"w{random.integers(2000)}"]
        return " ".join(random.permutation(words)).capitalize() + "."

    texts = list(map(write, topics, happy))
    return pd.DataFrame(
        {"review": texts, "topic": topics, "happy": happy, "price": random.random(rows)}
    )


def _role(character):
    name, category = unicodedata.name(character, ""), unicodedata.category(character)
    if category[0] == "L":
        return "W" if name.startswith(("CJK", "HIRAGANA", "KATAKANA", "THAI")) else "L"
    if category == "So":
        return "W" if ord(character) >= 0x2600 else " "
    if category[0] == "M":
        return " " if name.startswith("VARIATION") else "M"
    return "L" if category[0] == "N" else "'" if character in "'\u2019" else " "


def words_of(text):
    """By a pattern over each character's role, for the scripts that the tests use."""
    spelt = "".join(character.lower()[0] for character in text).replace("\u2019", "'")
    matches = re.finditer(r"WM*|L(?:[LM]|'(?=L))*", "".join(map(_role, text)))
    return [re.sub(r"(?<=.)\u03c3$", "\u03c2", spelt[slice(*match.span())]) for match in matches]
