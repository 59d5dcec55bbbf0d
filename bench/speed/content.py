"""Fingerprinting molecules beside RDKit, and embedding texts beside ONNX Runtime.

askless's time is that of making a learner, so it also covers words, matrices and the pool's statistics.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from time import perf_counter

import numpy as np

from .cases import ASKLESS

_RINGS = (
    "c1ccc({})cc1",
    "c1cnc({})s1",
    "C1CCN({})CC1",
    "c1cc({})n(C)n1",
    "c1ccc2[nH]c({})nc2c1",
    "C1CC({})C1",
)
_LINKS = ("C(=O)N", "CC", "S(=O)(=O)N", "CO", "C(=O)", "C(C)NC(=O)", "CCN(C)")
_ENDS = ("C", "C(F)(F)F", "CC#N", "C(=O)OC", "CCO", "C(C)C")
_WORDS = (
    "the of and in to with patients study was were results trial risk effect treatment analysis group we "
    "randomised cohort intervention outcomes significant reduced (95%) software review, adherence. depression"
)


def molecules(count: int) -> list[str]:
    """Three rings and two links each: about 30 heavy atoms, as in a screening library."""
    random = np.random.default_rng(0)

    def molecule() -> str:
        smiles = str(random.choice(_ENDS))
        for depth, digits in enumerate(("12", "34", "56")):
            ring = str(random.choice(_RINGS)).translate(str.maketrans("12", digits))
            smiles = (str(random.choice(_LINKS)) if depth < 2 else "") + ring.format(smiles)
        return smiles

    return [molecule() for _ in range(count)]


def texts(count: int) -> list[str]:
    """From a short message to an abstract."""
    random = np.random.default_rng(0)
    return [" ".join(random.choice(_WORDS.split(), int(words))) for words in np.geomspace(8, 200, count)]


def _askless(rows: list[str]) -> float:
    import askless

    os.environ["ASKLESS_CACHE"] = "none"
    askless.Learner(rows[:50], classify="y")
    start = perf_counter()
    askless.Learner(rows, classify="y")
    return perf_counter() - start


def fingerprints(contender: str, count: int, threads: int, folder: Path) -> float:
    """Seconds from SMILES to counts of Morgan fragments and of atom pairs."""
    if contender == ASKLESS:
        return _askless(molecules(count))
    from rdkit import Chem
    from rdkit.Chem import rdFingerprintGenerator as Generators

    file = folder / "pool.smi"
    file.write_text("\n".join(molecules(count)) + "\n")
    start = perf_counter()
    if threads > 1:
        options = {"titleLine": False, "nameColumn": -1, "numWriterThreads": threads}
        parsed = [each for each in Chem.MultithreadedSmilesMolSupplier(str(file), **options) if each]
    else:
        parsed = [Chem.MolFromSmiles(line) for line in file.read_text().split()]
    for generator in (Generators.GetMorganGenerator(radius=2), Generators.GetAtomPairGenerator()):
        generator.GetSparseCountFingerprints(parsed, numThreads=threads)
    return perf_counter() - start


def embedding(contender: str, count: int, threads: int) -> float:
    """Seconds to load all-MiniLM-L6-v2 from the disk and embed the texts, in single precision."""
    rows = texts(count)
    if contender == ASKLESS:
        return _askless(rows)
    embedded(rows[:1], threads)  # A rehearsal keeps imports and the download out of the time.
    start = perf_counter()
    embedded(rows, threads)
    return perf_counter() - start


@cache
def _file(name: str) -> str:
    from huggingface_hub import hf_hub_download

    return str(hf_hub_download("Xenova/all-MiniLM-L6-v2", name))


def embedded(rows: list[str], threads: int) -> np.ndarray:
    """Each text's vector, of length 1, by ONNX Runtime."""
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    tokenizer, options = Tokenizer.from_file(_file("tokenizer.json")).compile(), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(_file("onnx/model.onnx"), options)

    def embed(batch: list[list[int]]) -> np.ndarray:
        ids = np.array([each + [0] * (len(batch[-1]) - len(each)) for each in batch])
        mask = np.sign(ids)
        hidden = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        return np.asarray((hidden * mask[..., None].astype(np.float32)).sum(axis=1))

    # A batch for each core, of like lengths so that little is padding, is its fastest way.
    encodings = tokenizer.encode_batch(rows, padding=None, truncation=Truncation(max_length=256))
    order = np.argsort([len(each.ids) for each in encodings])
    encoded = [list(encodings[row].ids) for row in order]
    with ThreadPoolExecutor(threads) as pool:
        sums = np.vstack(list(pool.map(embed, (encoded[at : at + 4] for at in range(0, len(encoded), 4)))))
    return np.asarray((sums / np.linalg.norm(sums, axis=1, keepdims=True))[np.argsort(order)])
