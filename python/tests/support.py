"""The bundled data, and the installed command."""

import gzip
import io
import json
import subprocess
import sysconfig
from pathlib import Path

import pandas as pd

import mercer

ROOT = Path(__file__).parents[2]
DATA = ROOT / "data"
GENOME = DATA / "peaks/genome.fa.gz"
VCF = DATA / "peaks/variants.vcf"
COMMAND = Path(sysconfig.get_path("scripts")) / "mercer"


def command(*words):
    done = subprocess.run(
        [COMMAND, "-q", *map(str, words)], check=False, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def table(*words):
    return pd.read_csv(io.StringIO(command(*words)), sep="\t", dtype={"label": str})


def dna(part, each):
    sides = [mercer.read_fasta(DATA / f"dna/{part}.{side}.fa.gz") for side in ("pos", "neg")]
    return sides[0].sequences[:each] + sides[1].sequences[:each], [1] * each + [0] * each


def texts(part, step):
    with gzip.open(DATA / f"text/{part}.jsonl.gz") as lines:
        records = [json.loads(line) for line in lines][::step]
    return [one["text"] for one in records], [one["label"] for one in records]


def write_fasta(path, sequences, labels=None):
    labels = [""] * len(sequences) if labels is None else labels
    records = enumerate(zip(labels, sequences, strict=True))
    path.write_text("".join(f">s{at} {label}\n{letters}\n" for at, (label, letters) in records))
    return path
