"""An entailment model on this machine as the judge. It only classifies, so no text can instruct it."""

import re
import threading
from collections.abc import Sequence
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from landbruget.charities import words
from landbruget.charities.llm.judge import Judge
from landbruget.charities.narratives.numerals import in_digits
from landbruget.runtime.errors import RefusedError

MIN_PROBABILITY = 0.8
INSTALL = "Install them beside landbruget, as with `uv pip install transformers torch`."


class EntailmentJudge(Judge):
    """Takes a model's name on Hugging Face or its folder. The model is loaded when it is first asked."""

    def __init__(self, name: str) -> None:
        super().__init__(name, MIN_PROBABILITY)
        # The name is published with the text that it clears, and a path tells of the operator's machine.
        self._source, self.name = name, Path(name).resolve().name if Path(name).is_dir() else name
        self._classifier: Any = None
        self._problem, self._busy = "", threading.Lock()
        self._probability = lru_cache(maxsize=1000)(self._classify)

    def opinion(self, facts: Sequence[str], sentence: str) -> bool | None:
        """Tell whether the facts entail the sentence. Text too long for the model gets no verdict, and is not cut."""
        sentence = in_digits(sentence).replace("~", "about ")
        stems = _stems(sentence)
        # Such a model overlooks a fact among many, so it is first shown only those that share a word with the sentence.
        related = [fact for fact in facts if stems & _stems(fact)]
        for shown in filter(None, (related, facts)):
            with self._busy:
                probability = self._probability(premise(shown), sentence)
            if probability is None or probability >= MIN_PROBABILITY:
                return None if probability is None else True
        return False

    def _classify(self, told: str, sentence: str) -> float | None:
        if not self._classifier and not self._problem:
            self._load()
        if self._problem:
            raise RefusedError(self._problem)
        tokenizer, model = self._classifier.tokenizer, self._classifier.model
        limit = min(tokenizer.model_max_length, model.config.max_position_embeddings)
        if len(tokenizer(told, sentence, verbose=False).input_ids) > limit:
            return None
        labels = self._classifier({"text": told, "text_pair": sentence})
        return next((each["score"] for each in labels if each["label"].lower() == "entailment"), None)

    def _load(self) -> None:
        try:
            import_module("torch")
            transformers = import_module("transformers")
            # Safetensors only, since other formats of weights can run code. Half precision is slow on a CPU.
            options = {"model_kwargs": {"use_safetensors": True}, "dtype": "float32", "split_special_tokens": True}
            self._classifier = transformers.pipeline("text-classification", self._source, top_k=None, **options)
        except ImportError:
            self._problem = f"A judge with no address needs the packages transformers and torch. {INSTALL}"
        except (OSError, ValueError) as error:
            self._problem = f"The judge {self._source} could not be loaded ({error!s:.200}). Check its name or folder."


def _stems(text: str) -> set[str]:
    return {word[:5] for word in words.plain(text).split() if len(word) > 3}


def premise(facts: Sequence[str]) -> str:
    """Return labelled facts as the running text that such models are trained on."""
    labelled = (re.sub(r"^([a-z ]+?)(?: \d+)?: ", r"The charity's \1 is: ", fact) for fact in facts)
    return " ".join(f"{fact.rstrip('.')}." for fact in labelled)
