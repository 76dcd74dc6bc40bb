//! The longer passages of the help.

pub const TABLE_OUTPUT: &str =
    "Write here instead of to standard output: TSV, or by the ending .csv, .json or .jsonl";
pub const ENCODING: &str =
    "The text encoding, such as latin1, of files that are not UTF-8 or marked UTF-16";

pub const EXAMPLES: &str = "\
Examples:
  mercer train --positive bound.fa --negative unbound.fa -o tf.model
  mercer eval tf.model --positive test.bound.fa --negative test.unbound.fa
  mercer predict tf.model new.fa > scores.tsv

  mercer tune news/ -o news.model
  mercer predict news.model letter.txt

`mercer COMMAND --help` lists a command's options, with examples.
Exit status: 0 done, 1 bad data or failure, 2 bad usage.";

pub const TRAIN_EXAMPLES: &str = "\
Examples:
  Bound against unbound DNA:
    mercer train --positive bound.fa --negative unbound.fa -o tf.model
  One file for each class:
    mercer train kinase.fa globin.fa protease.fa -o family.model
  Peaks, with a label for each cell type, against negatives that Mercer draws:
    mercer train liver.bed brain.bed --genome hg38.2bit --width 200 -o tissues.model
  Lineages in the headers, as in `>seq1 Bacteria;Firmicutes;Bacilli`:
    mercer train 16s.fa --lineage -o taxa.model
  Classes in a table, for UniProt records:
    mercer train uniprot.fa --labels family.tsv --id-pattern '\\|(.+)\\|' -o family.model
  Documents, in a folder for each class:
    mercer train news/ -o news.model
  Documents in a table or in JSON lines, which may have several labels:
    mercer train posts.jsonl.gz --text-column text --label-column tags -o tags.model
  The nodes of a network, from a table of some nodes and their classes:
    mercer train known.tsv --graph edges.tsv -o nodes.model
  Numeric vectors in LIBSVM format:
    mercer train heart_scale --kernel rbf:gamma=0.1 -o heart.model
  With probabilities, and with two chromosomes kept back for `mercer eval --only chr8,chr9`:
    mercer train --positive bound.fa --negative unbound.fa --probability --exclude chr8,chr9 -o m

Judge a model with `mercer eval`, on records that it was not trained on, or its settings with
`mercer cv`. `mercer tune` chooses the kernel and C for you.";

pub const PREDICT_EXAMPLES: &str = "\
The output is a table with the columns id, label and score. With two classes, a score above zero
means positive. With more, the score is the best class's, and the columns runner_up and margin
give the next best class and how far it is behind. A multi-label model gives every label that
scores above zero, joined by commas. A model with probabilities adds the column probability: that
of the positive class of two, or of the best of more. Its scores are log-odds.

Examples:
  mercer predict tf.model new.fa.gz -o scores.tsv
  mercer predict genus.model reads.fastq --threshold 0";

pub const EVAL_EXAMPLES: &str = "\
Give the true classes as you did in training. A file named after its class may have `test` where
the training file had `train`: test.kinase.fa is of the class train.kinase.

Examples:
  mercer eval tf.model --positive test.bound.fa --negative test.unbound.fa
  mercer eval genus.model test.fa --label-from header --json";

pub const INSPECT_EXAMPLES: &str = "\
Examples:
  mercer inspect tf.model
  mercer inspect tf.model --top 50                            # more of the suspect records
  mercer inspect tf.model --support-vectors | awk '$3 > 1'    # misclassified in training";

pub const WEIGHTS_EXAMPLES: &str = "\
A term's weight is what it adds to a class's score, as the only term of a document. With the
linear kernel, that is its coefficient. A word's weight is its score as a sequence of its own, less
the bias; in deltaSVM's table, with the bias. A model that compares position by position also lists
letters at their positions, such as G@31, and draws them.

Examples:
  mercer weights news.model --top 10
  mercer weights spam.model --class spam --top all
  mercer weights tf.model --class positive
  mercer weights tf.model --to deltasvm -o tf.weights.txt
  mercer weights splice.model -o splice.svg";

pub const EXPLAIN_EXAMPLES: &str = "\
A letter's importance is its share of the score: with the bias, those of a sequence sum to it.

A term's contribution is how far the class's score would fall if no training record had that
term; below zero, it speaks against the class. With the linear kernel, the contributions and the
bias sum to the score.

Examples:
  mercer explain tf.model few.fa -o few.svg
  mercer explain tf.model enhancer.fa --mode ism
  mercer explain tf.model peaks.bed --genome hg38.fa -o tf.bedgraph
  mercer explain tf.model peaks.bed --genome hg38.fa --width 200 -o tf.npz    # for TF-MoDISco
  mercer explain news.model letter.txt --class sport --top all";

pub const GRAM_EXAMPLES: &str = "\
Examples:
  mercer gram train.fa --kernel mismatch:k=5,m=1 -o train.npy
  mercer gram test.fa --against train.fa --kernel mismatch:k=5,m=1 -o test.npy
  mercer gram heart_scale --kernel sigmoid --check
  mercer gram similarities.tsv --check --json";

pub const FEATURES_EXAMPLES: &str = "\
Each line starts with the record's class, as a number, or with 0 if no classes are given.

Examples:
  mercer features --positive a.fa --negative b.fa --kernel spectrum:k=4 -o words.svm
  mercer features new.fa --model words.model --names words.tsv > new.svm";

pub const KERNEL_HELP: &str = "\
How records are compared: NAME or NAME:key=value,key=value; `+` sums kernels
[default: auto]

  auto                  for DNA and RNA, a learnt sum of words, positions and composition;
                        alignment for protein, linear for documents, rbf for vectors
  auto:A+B              the sum of these kernels, with weights that are learnt

Sequences (the values shown are the defaults):
  gkm:l=11,k=7,d=3      words of l letters with gaps; for regulatory DNA
                        filter=truncated|full|none
                        centre=50,peak=50 weighs the middle most, as LS-GKM's -t 4
  spectrum:k=6          shared words (protein: k=3); lineages of genes: k=8
  mismatch:k=5,m=1      shared words with up to m mismatches
  window:k=4            similar windows (DNA: k=8), scored by one of
                          score=blosum62|pam250|... or matrix=FILE, with beta=0.25
                          score=transitions,transition=0.4,transversion=0.1
                          score=matches,power=1
                          markers=AGT/TATAWA
                        pairs=aligned,shift=0 compares position by position
  alignment             all local alignments; for distant relatives
                          score=blosum62 or matrix=FILE, with open=11,extend=1,beta=0.35
                          DNA: reward=2,penalty=-3,open=7,extend=2,beta=0.6
                        alignments=best takes the best alone, as Smith-Waterman
  neighbours:k=96       for many proteins: the k of landmarks=6000 that align best
  degree:d=8,shift=0    shared words of up to d letters at the same place; for aligned sites
  gappy:k=1,m=4         shared pairs of words with up to m letters between them
  subsequence:k=5,lambda=0.5    shared subsequences, with gaps; for short records
  All take normalize=true|false, strands=1|2, unknown=A (read N as A), rbf=GAMMA
  composition:gamma=0.25        the shares of letters, and repeats
  With landmarks=N, any of them is approximated through N training records, in linear time
Documents as strings, with unit=characters|words, normalize and rbf:
  spectrum:k=5    mismatch:k=5,m=1    subsequence:k=5,lambda=0.5 (words: k=2)
Vectors, and documents by their terms:
  linear
  poly:degree=3,gamma=scale,coef0=0
  rbf:gamma=scale       or rbf:sigma=S
  laplacian:gamma=scale like rbf, on the sum of absolute differences
  chi2:gamma=scale      for histograms, which have no negative value
  sigmoid:gamma=scale,coef0=0
  diffusion:t=1         for counts, such as those of terms
Nodes, with --graph EDGES:
  graph:beta=1          diffusion along the edges; a larger beta reaches further
A matrix of your own:
  precomputed           INPUT is a Gram matrix: TSV, .npy or LIBSVM's 0:row format

weight=W scales a term of a sum, as in spectrum:k=3,weight=0.5+gkm";
