"""A sentence encoder's files, from a folder or a model hub, and running them. None of the model's own code is run."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wordkin.errors import WordkinError, import_extra
from wordkin.io.paths import PathLike
from wordkin.runtime.progress import note, stage
from wordkin.runtime.threads import thread_count

_GRAPHS = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
_TOKENIZER, _POOLING = "tokenizer.json", "1_Pooling/config.json"
_POOLINGS = {"mean_tokens": "mean", "cls_token": "cls", "max_tokens": "max", "lasttoken": "lasttoken"}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_BATCH, _MOST_TOKENS = 256, 32
_EXAMPLE = "Xenova/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class EncoderFiles:
    folder: Path
    graph: Path

    @property
    def paths(self) -> list[Path]:
        """All that its vectors depend on. A large graph keeps its weights in a file beside it."""
        named = self.folder / _TOKENIZER, self.folder / _POOLING
        return [*sorted(self.graph.parent.glob(f"{self.graph.name}*")), *filter(Path.is_file, named)]


def locate(name: PathLike) -> EncoderFiles:
    """A folder; or else a hub's model, which is downloaded unless that was done before."""
    if not isinstance(name, str | os.PathLike) or not os.fspath(name):
        raise WordkinError(f"encoder must be a folder or a name such as {_EXAMPLE}, not {name!r:.60}.")
    folder = Path(name).expanduser()
    if not folder.is_dir():
        # What looks like a mistyped path is not sent to the hub.
        if not isinstance(name, str) or not _HUB_NAME.fullmatch(name) or folder.parent.exists():
            raise WordkinError(
                f"There is no folder {name}. Give an encoder's folder, or its full name on the hub, such as {_EXAMPLE}."
            )
        folder = _from_hub(name)
    graph = next((folder / graph for graph in _GRAPHS if (folder / graph).is_file()), None)
    if graph is None or not (folder / _TOKENIZER).is_file():
        raise _incomplete(name, _TOKENIZER if graph else _GRAPHS[0])
    return EncoderFiles(folder.resolve(), graph.parent.resolve() / graph.name)


def _incomplete(name: PathLike, file: str) -> WordkinError:
    return WordkinError(
        f"The encoder {name} has no {file}. Use one that comes as ONNX, such as {_EXAMPLE}, or export it: "
        f"optimum-cli export onnx --model {name} FOLDER"
    )


def _from_hub(name: str) -> Path:
    hub = import_extra("huggingface_hub", "encoder")
    try:
        for graph in _GRAPHS:
            kept = [hub.try_to_load_from_cache(name, file) for file in (_TOKENIZER, graph)]
            if all(isinstance(path, str) for path in kept):
                return Path(kept[0]).parent
        about = hub.model_info(name)
        files = [file.rfilename for file in about.siblings or ()]
        graph = next((graph for graph in _GRAPHS if graph in files), "")
        if not graph or _TOKENIZER not in files:
            raise _incomplete(name, _TOKENIZER if graph else _GRAPHS[0])
        note(f"Downloading {name}, once.")
        # The tokenizer comes last, so that a download that was cut short is not taken for a whole one.
        for file in [*(file for file in files if file == _POOLING or file.startswith(graph)), _TOKENIZER]:
            path = hub.hf_hub_download(name, file)
    except WordkinError:
        raise
    except Exception as error:  # the hub's client passes on those of whichever HTTP library it uses
        cause = str(error).strip().partition("\n")[0][:120]
        raise WordkinError(
            f"Cannot get the encoder {name} from the hub ({cause}). "
            "Check the name and the connection, or give a folder."
        ) from error
    return Path(path).parent


def embed(files: EncoderFiles, texts: Sequence[str], threads: int | None) -> np.ndarray:
    """A float32 vector for each text."""
    onnx, tokenizers = (import_extra(module, "encoder") for module in ("onnxruntime", "tokenizers"))
    pooling, options = _pooling(files), onnx.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = thread_count(threads), 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    onnx.disable_telemetry_events()
    try:
        session = onnx.InferenceSession(str(files.graph), options, providers=["CPUExecutionProvider"])
        tokenizer = tokenizers.Tokenizer.from_file(str(files.folder / _TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=_MOST_TOKENS)
        encode = tokenizer.compile().encode
        tokens = [list(encode(text).ids) or [0] for text in texts]
        # Texts of one length go together, so none is padded.
        lengths, rows, vectors = np.array(list(map(len, tokens))), [], []
        with stage("Embedding the vocabulary, once", len(texts)) as advance:
            for length in np.unique(lengths):
                alike = np.flatnonzero(lengths == length)
                for batch in np.array_split(alike, -(-len(alike) // _BATCH)):
                    vectors.append(_run(session, np.array([tokens[row] for row in batch], np.int64), pooling))
                    rows.append(batch)
                    advance(len(batch))
    except Exception as error:  # neither library has a class of its own for its errors
        cause = " ".join(str(error).split())[-160:]
        raise WordkinError(
            f"Cannot run {files.folder} as a sentence encoder ({cause}). "
            f"Get it again, or use another, such as {_EXAMPLE}."
        ) from error
    return np.concatenate(vectors)[np.concatenate(rows).argsort()].astype(np.float32, copy=False)


def _run(session: Any, ids: np.ndarray, pooling: str) -> np.ndarray:
    given = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
        "position_ids": np.tile(np.arange(ids.shape[1]), (len(ids), 1)),
    }
    feed = {wanted.name: given[wanted.name] for wanted in session.get_inputs() if wanted.name in given}
    outputs = [output.name for output in session.get_outputs()]
    if "sentence_embedding" in outputs:  # the graph pools by itself
        return session.run(["sentence_embedding"], feed)[0]
    states = session.run(outputs[:1], feed)[0]
    if states.ndim != 3 or outputs[0] == "logits":
        raise ValueError(f"it gives {outputs[0]}, and no vector for each token")
    if pooling in ("cls", "lasttoken"):
        return states[:, 0 if pooling == "cls" else -1].copy()
    return states.mean(axis=1) if pooling == "mean" else states.max(axis=1)


def _pooling(files: EncoderFiles) -> str:
    """As Sentence Transformers writes it, by name or by flags. Without that file, the mean."""
    path = files.folder / _POOLING
    if not path.is_file():
        return "mean"
    try:
        config = json.loads(path.read_bytes())
        flags = (key.removeprefix("pooling_mode_") for key, on in config.items() if on and "_mode_" in key)
        chosen = config.get("pooling_mode") or [_POOLINGS.get(flag, flag) for flag in flags]
    except (OSError, ValueError, AttributeError) as error:
        raise WordkinError(f"Cannot read {path} ({error}). Get the encoder again.") from error
    chosen = chosen[0] if isinstance(chosen, list) and len(chosen) == 1 else chosen
    if chosen not in _POOLINGS.values():
        raise WordkinError(
            f"{path} pools by {chosen}. Use an encoder that pools by mean, cls, max or lasttoken."
        )
    return str(chosen)
