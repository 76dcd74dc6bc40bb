"""The jobs of the sweep.

Each has a name, the earlier job that is most like it, and its words. `@NAME` is a file:
one of `sweep_inputs.INPUTS`, or one that an earlier job wrote.
"""

from typing import NamedTuple


class Job(NamedTuple):
    name: str
    neighbour: str | None
    words: str


def _fit(name: str, neighbour: str | None, file: str, options: str = "") -> Job:
    """Its model has its own name."""
    labels = "--label-from header" if file.endswith(".fa") else ""
    words = f"train @{file} {labels} {options} -o @{name}"
    return Job(name, neighbour, words)


def _kernel(spec: str, neighbour: str, file: str) -> Job:
    return _fit(spec, neighbour, file, f"--kernel {spec}")


DNA = "@dna.fa --label-from header"
FITS = [
    _fit("gkm", None, "dna.fa", "--kernel gkm"),
    _fit("auto", "gkm", "dna.fa"),
    *(
        _kernel(spec, "gkm", "dna.fa")
        for spec in (
            "spectrum",
            "mismatch",
            "window",
            "degree",
            "gappy",
            "composition",
            "gkm:centre=50",
            "gkm:l=12,k=8",
            "gkm:l=14,k=6,d=4",
            "gkm:rbf=1",
        )
    ),
    _fit("few", None, "few.fa", "--kernel gkm"),
    _kernel("subsequence", "few", "few.fa"),
    _kernel("alignment", "few", "few.fa"),
    _fit("gkm,C=1000", "gkm", "dna.fa", "--kernel gkm -C 1000"),
    _fit("gkm,C=0.01", "gkm", "dna.fa", "--kernel gkm -C 0.01"),
    _fit("spectrum,C=1000", "spectrum", "dna.fa", "--kernel spectrum -C 1000"),
    _fit("gkm,short", "gkm", "short.fa", "--kernel gkm"),
    _fit("gkm,long", "gkm", "long.fa", "--kernel gkm"),
    _fit("gkm,longer", "gkm", "longer.fa", "--kernel gkm"),
    _fit("auto,short", "auto", "short.fa"),
    _fit("auto,long", "auto", "long.fa"),
    _fit("auto,10", "auto", "ten.fa"),
    _fit("auto,100", "auto,10", "hundred.fa"),
    _fit("auto,probability", "auto", "dna.fa", "--probability"),
    _fit("gkm,svr", "gkm", "dna.fa", "--kernel gkm --task svr"),
    _fit("gkm,nu", "gkm", "dna.fa", "--kernel gkm --task nu-svc"),
    _fit("gkm,one", "gkm", "dna.fa", "--task one-class --positive-label 1"),
    _fit("protein", None, "protein.fa"),
    _fit("protein,window", "protein", "protein.fa", "--kernel window"),
    _kernel("neighbours", "protein", "protein.fa"),
    _fit("rbf", None, "table.csv"),
    *(
        _kernel(spec, "rbf", "table.csv")
        for spec in ("linear", "poly", "sigmoid", "laplacian")
    ),
    *(
        _fit(spec, "rbf", "counts.csv", f"--kernel {spec} --scale none")
        for spec in ("chi2", "diffusion")
    ),
    _fit("rbf,C=1000", "rbf", "table.csv", "-C 1000"),
    _fit("linear,C=1000", "linear", "table.csv", "--kernel linear -C 1000"),
    _fit("rbf,svr", "rbf", "table.csv", "--task svr"),
    _fit("rbf,unscaled", "rbf", "counts.csv", "--scale none"),
    _fit("rbf,wide", "rbf", "wide.csv"),
    _fit("rbf,100", "rbf", "hundred.csv"),
    _fit("text", None, "text.txt"),
    _fit("text,long", "text", "long.txt"),
    _fit("text,100", "text", "hundred.txt"),
    _fit("text,C=1000", "text", "text.txt", "-C 1000"),
    _fit("text,spectrum", "text", "text.txt", "--kernel spectrum"),
    _fit("graph", None, "nodes.tsv", "--graph @edges.tsv"),
    _fit("peaks", "auto", "peaks.bed", "--genome @genome.fa"),
]
USES = [
    Job("predict", "auto", "predict @auto @dna.fa"),
    Job("predict,long", "predict", "predict @auto @long.fa"),
    Job("predict,10", "predict", "predict @auto,10 @ten.fa"),
    Job("predict,100", "predict", "predict @auto,100 @hundred.fa"),
    Job("predict,l=12", "predict", "predict @gkm:l=12,k=8 @dna.fa"),
    Job("predict,protein", "protein", "predict @protein @protein.fa"),
    Job("predict,rbf", "rbf", "predict @rbf @table.csv"),
    Job("predict,rbf,100", "predict,rbf", "predict @rbf,100 @hundred.csv"),
    Job("predict,text", "text", "predict @text @text.txt"),
    Job("predict,text,100", "predict,text", "predict @text,100 @hundred.txt"),
    Job("eval", "predict", f"eval @auto {DNA}"),
    Job("cv", "auto", f"cv {DNA}"),
    Job("cv,rbf", "rbf", "cv @table.csv"),
    Job("cv,text", "text", "cv @text.txt"),
    Job("tune", "cv", f"tune {DNA}"),
    Job("tune,rbf", "cv,rbf", "tune @table.csv"),
    Job("tune,text", "cv,text", "tune @text.txt"),
    Job("inspect", "predict", "inspect @auto"),
    Job("report", "auto", f"report @auto {DNA} -o @page.html"),
    Job("report,rbf", "rbf", "report @rbf @table.csv -o @page.html"),
    Job("report,text", "text", "report @text @text.txt -o @page.html"),
    Job("weights", "predict", "weights @auto"),
    Job("weights,text", "predict,text", "weights @text,100"),
    Job("explain", "predict", "explain @auto @dna.fa -o @letters.npz"),
    Job("explain,ism", "explain", "explain @auto @few.fa --mode ism -o @letters.npz"),
    Job("explain,text", "predict,text", "explain @text @text.txt -o @terms.tsv"),
    Job("motifs", "auto", "motifs @auto"),
    Job("sites", "explain", "sites @auto @dna.fa"),
    Job("negatives", "peaks", "negatives @peaks.bed --genome @genome.fa"),
    Job("scan", "predict", "scan @gkm @genome.fa -o @track.bw"),
    Job("variants", "scan", "variants @gkm @variants.vcf --genome @genome.fa"),
    Job("gram", "few", "gram @few.fa --kernel gkm -o @matrix.npy"),
    Job("features", "spectrum", f"features {DNA} --kernel spectrum -o @rows"),
    Job("convert", "predict,rbf", "convert @rbf,unscaled --to libsvm"),
    Job("reduce", "rbf", "reduce @rbf -o @reduced"),
    Job("cache-bench", "rbf", "cache-bench @table.csv --repeats 0"),
]
COMMANDS = FITS + USES
PYTHON = [
    Job("Python, auto", "auto", "SequenceSVC @dna.fa"),
    Job("Python, long", "gkm,long", "SequenceSVC @long.fa gkm"),
    Job("Python, protein", "protein", "SequenceSVC @protein.fa"),
    Job("Python, text", "text", "TextSVC @text.txt"),
    Job("Python, frame", "rbf", "TableSVC @table.csv"),
    Job("Python, SVC", "rbf", "SVC @table.csv"),
    Job("Python, SVC, 100", "rbf,100", "SVC @hundred.csv"),
    Job("Python, LinearSVC", "linear", "LinearSVC @table.csv"),
]
CRATES = [
    Job("crates, gkm", "gkm", "@dna.fa --fasta --c 1"),
    Job("crates, long", "gkm,long", "@long.fa --fasta --c 1"),
    Job("crates, C=1000", "gkm,C=1000", "@dna.fa --fasta --c 1000"),
]
