//! The longer passages of the help.

pub const EXAMPLES: &str = "\
Examples:
  mercer train --positive bound.fa --negative unbound.fa -o tf.model
  mercer eval tf.model --positive test.bound.fa --negative test.unbound.fa
  mercer predict tf.model new.fa > scores.tsv

`mercer COMMAND --help` lists a command's options, with examples.
Exit status: 0 done, 1 bad data or failure, 2 bad usage.";

pub const TRAIN_EXAMPLES: &str = "\
Examples:
  Bound against unbound DNA:
    mercer train --positive bound.fa --negative unbound.fa -o tf.model
  One file for each class:
    mercer train kinase.fa globin.fa protease.fa -o family.model
  Classes in the headers, as in `>seq1 Bacillus`:
    mercer train 16s.fa --label-from header --kernel spectrum:k=8 -C 10 -o genus.model
  Classes in a table, for UniProt records:
    mercer train uniprot.fa --labels family.tsv --id-pattern '\\|(.+)\\|' -o family.model
  Numeric vectors in LIBSVM format:
    mercer train heart_scale --kernel rbf:gamma=0.1 -o heart.model

Judge a model with `mercer eval`, on records that it was not trained on.";

pub const PREDICT_EXAMPLES: &str = "\
The output is a table with the columns id, label and score. With two classes, a score above zero
means positive. With more, the score is the best class's, and the columns runner_up and margin
give the next best class and how far it is behind.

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
  mercer inspect tf.model --support-vectors | awk '$3 > 1'    # misclassified in training";

pub const GRAM_EXAMPLES: &str = "\
Examples:
  mercer gram train.fa --kernel mismatch:k=5,m=1 -o train.npy
  mercer gram test.fa --against train.fa --kernel mismatch:k=5,m=1 -o test.npy";

pub const FEATURES_EXAMPLES: &str = "\
Each line starts with the record's class, as a number, or with 0 if no classes are given.

Examples:
  mercer features --positive a.fa --negative b.fa --kernel spectrum:k=4 -o words.svm
  mercer features new.fa --model words.model --names words.tsv > new.svm";

pub const KERNEL_HELP: &str = "\
How records are compared: NAME or NAME:key=value,key=value; `+` sums kernels
[default: gkm for DNA and RNA, window for protein, rbf for vectors]

Sequences (the values shown are the defaults):
  gkm:l=11,k=7,d=3      words of l letters with gaps; for regulatory DNA
                        filter=truncated|full|none
  spectrum:k=6          shared words (protein: k=3); for taxonomy try k=8
  mismatch:k=5,m=1      shared words with up to m mismatches
  window:k=4            similar windows (DNA: k=8), scored by one of
                          score=blosum62|pam250|... or matrix=FILE, with beta=0.25
                          score=transitions,transition=0.4,transversion=0.1
                          score=matches,power=1
                          markers=AGT/TATAWA
                        pairs=aligned,shift=0 compares position by position
  All four take normalize=true|false, strands=1|2, unknown=A (read N as A), rbf=GAMMA
Vectors:
  linear
  poly:degree=3,gamma=scale,coef0=0
  rbf:gamma=scale       or rbf:sigma=S
  sigmoid:gamma=scale,coef0=0
A matrix of your own:
  precomputed           INPUT is a Gram matrix: TSV, .npy or LIBSVM's 0:row format

weight=W scales a term of a sum, as in spectrum:k=3,weight=0.5+gkm";
