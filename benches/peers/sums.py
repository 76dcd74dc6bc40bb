"""The commands of genomics on the default model, beside its terms one by one."""

import json
from pathlib import Path

import fasta
import genome
from bench import Bench
from process import Word, run

# The sum may take so many times as long as its terms together.
OVER_TERMS = 1.2


def compare(bench: Bench) -> None:
    report, mercer = bench.report, bench.mercer
    report.heading("Sums: the default model of CTCF's peaks, beside its terms")
    whole = _train(bench, "default")
    kernel = json.loads(run(mercer.binary, "inspect", whole, "--json").stdout)["kernel"]
    report.note(f"kernel: {kernel}")
    terms = [
        _train(bench, f"term-{number}", "--kernel", term)
        for number, term in enumerate(kernel.split("+"))
    ]

    bases, output = bench.unpack(genome.GENOME), bench.work / "sums.txt"
    window = next(fasta.windows(bases, genome.WIDTH))
    listed = fasta.write_numbered(bench.work / "window.fa", [window])
    run(mercer.binary, "scan", whole, listed, "-o", output)
    found = float(next(fasta.lines(output)).split()[3])
    (expected,) = mercer.scores(whole, listed)
    report.check("the first window, against predict", abs(found - expected), 1e-9)

    vcf = genome.write_vcf(bench, bench.limit or 100_000)
    jobs: dict[str, tuple[Word, ...]] = {
        "scan": (bases,),
        "variants": (vcf, "--genome", bases),
    }
    for job, words in jobs.items():
        ours, *parts = (
            mercer.time(job, model, *words, "-o", output) for model in (whole, *terms)
        )
        each = ", ".join(f"{part.seconds:.2f}" for part in parts)
        report.note(f"{job}: {ours}; its terms: {each} s")
        ratio = ours.seconds / sum(part.seconds for part in parts)
        report.at_most(f"{job}, against the terms together", ratio, OVER_TERMS)


def _train(bench: Bench, name: str, *options: Word) -> Path:
    model = bench.work / f"{name}.model"
    peaks = (bench.data / genome.PEAKS, "--genome", bench.data / genome.GENOME)
    words = (*peaks, "--width", genome.WIDTH, *options, "-o", model)
    run(bench.mercer.binary, "train", *words)
    return model
