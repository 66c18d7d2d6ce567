"""An extractor with known answers, for tests of what is done with them."""

import re
from types import SimpleNamespace

KNOWN = {"Bank of Leeds": ("ORG", 0.9), "Leeds": ("LOC", 0.6), "Ida": ("PER", 0.2)}


class FixedExtractor:
    def __init__(self):
        self.config = SimpleNamespace(labels=dict.fromkeys(("LOC", "ORG", "PER"), ""), threshold=0.5)
        self.calls = 0

    def extract(self, texts, *, threshold=None, progress=float):
        self.calls += 1
        threshold = self.config.threshold if threshold is None else threshold
        for _ in texts:
            progress(1)
        return [
            [
                {"start": match.start(), "end": match.end(), "label": label, "score": score}
                for mention, (label, score) in KNOWN.items()
                for match in re.finditer(mention, text)
                if score >= threshold
            ]
            for text in texts
        ]
