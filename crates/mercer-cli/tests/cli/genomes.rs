//! The forms of a genome, and the names of its chromosomes.

use std::fs;

use crate::regions::{chromosome, sandbox};
use crate::sandbox::{Sandbox, bases};

fn trained() -> Sandbox {
    let sandbox = sandbox();
    sandbox.train("peaks.bed --genome g.fa --width 60 --kernel spectrum:k=4");
    sandbox
}

/// UCSC's format, with its numbers in this byte order.
fn two_bit(chromosomes: &[(&str, String)], bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let numbers = |all: &[usize]| Vec::from_iter(all.iter().flat_map(|&one| bytes(one as u32)));
    let runs = |letters: &[u8], test: fn(&u8) -> bool| {
        let (mut starts, mut sizes, mut at) = (Vec::new(), Vec::new(), 0);
        for run in letters.chunk_by(|a, b| test(a) == test(b)) {
            starts.extend(test(&run[0]).then_some(at));
            sizes.extend(test(&run[0]).then_some(run.len()));
            at += run.len();
        }
        numbers(&[vec![starts.len()], starts, sizes].concat())
    };
    let code = |letter: &u8| b"TCAG".iter().position(|own| own.eq_ignore_ascii_case(letter));
    let pack = |four: &[u8]| {
        (0..4).fold(0, |byte, at| byte << 2 | four.get(at).and_then(code).unwrap_or(0) as u8)
    };
    let (mut index, mut records) = (numbers(&[0x1a41_2743, 0, chromosomes.len(), 0]), Vec::new());
    let first = 16 + chromosomes.iter().map(|(name, _)| 5 + name.len()).sum::<usize>();
    for (name, letters) in chromosomes {
        index.extend(
            [&[name.len() as u8], name.as_bytes(), &numbers(&[first + records.len()])].concat(),
        );
        let letters = letters.as_bytes();
        records.extend(numbers(&[letters.len()]));
        records.extend(runs(letters, |letter| !b"ACGTacgt".contains(letter)));
        records.extend(runs(letters, u8::is_ascii_lowercase));
        records.extend(numbers(&[0]).into_iter().chain(letters.chunks(4).map(pack)));
    }
    [index, records].concat()
}

/// Writes `n.fa`, with 200 bases of its own under each header, and the text of its index.
fn named(sandbox: &Sandbox, headers: &[impl AsRef<str>]) -> String {
    let (mut fasta, mut index) = (String::new(), String::new());
    for header in headers.iter().map(AsRef::as_ref) {
        let id = header.split(' ').next().unwrap();
        fasta += &format!(">{header}\n");
        index += &format!("{id}\t200\t{}\t200\t201\n", fasta.len());
        fasta += &(bases(id, 200) + "\n");
    }
    sandbox.write("n.fa", fasta);
    index
}

/// The id of the chromosome of `n.fa` that a name leads to, for peaks and for scans alike.
fn meaning(sandbox: &Sandbox, name: &str) -> Option<String> {
    sandbox.write("one.bed", format!("{name}\t0\t60\n"));
    let peak = sandbox.pipe("predict m one.bed --genome n.fa", b"");
    let scan = sandbox.pipe(&format!("scan m n.fa --step 60 --only {name}"), b"");
    if peak.code != Some(0) {
        peak.says(&["does not have"]);
        scan.says(&["there is no chromosome"]);
        return None;
    }
    let row = Vec::from_iter(scan.out.lines().next().unwrap().split('\t'));
    assert!((peak.numbers("score")[0] - row[3].parse::<f64>().unwrap()).abs() < 1e-9, "{name}");
    assert_eq!(scan.out.lines().count(), 3, "{name} is one chromosome");
    Some(row[0].to_owned())
}

#[test]
fn every_form_of_a_genome_gives_the_same_results() {
    let sandbox = trained();
    let all = ["chr1", "chr2"].map(|name| (name, chromosome(name).replace('R', "N")));
    sandbox.write("g.fa", sandbox.text("g.fa").replace('R', "N"));
    sandbox.write("little.2bit", two_bit(&all, u32::to_le_bytes));
    sandbox.write("big", two_bit(&all, u32::to_be_bytes));
    fs::create_dir_all(sandbox.path("folder/bisulfite")).unwrap();
    for (file, (name, letters)) in ["chr1.fa", "chr2.fa.masked"].iter().zip(&all) {
        sandbox.write(&format!("folder/{file}"), format!(">{name}\n{letters}\n"));
    }
    sandbox.write("folder/md5sum.txt", "0a1b  chr1.fa\n");
    sandbox.write("folder/bisulfite/chr1.fa", ">chr1\nTTTT\n");
    sandbox.append("peaks.bed", "chr2\t19950\t20011\nchr1\t29931\t30000\n");
    for line in [
        "negatives peaks.bed --to fasta --genome",
        "explain m peaks.bed --genome",
        "scan m --step 33",
        "scan m --region 2:19,000-21,003 --region chr1:29001",
    ] {
        let expected = sandbox.ok(&format!("{line} g.fa")).out;
        for genome in ["little.2bit", "big", "folder"] {
            assert!(sandbox.ok(&format!("{line} {genome}")).out == expected, "{line} {genome}");
        }
    }
}

#[test]
fn a_damaged_genome_is_named() {
    let (sandbox, line) = (trained(), "predict m peaks.bed --genome");
    let whole = two_bit(&["chr1", "chr2"].map(|name| (name, chromosome(name))), u32::to_le_bytes);
    for length in [4, 20, 100, 9000, whole.len() - 1] {
        sandbox.write("cut.2bit", &whole[..length]);
        sandbox.fails(1, &format!("{line} cut.2bit"), &["cut.2bit: the file is cut short"]);
    }
    // The start of the first run of lower case, and the version.
    for (at, words) in [(48, "the masks of `chr1`"), (4, "twoBitToFa")] {
        sandbox.write("bad.2bit", [&whole[..at], &[1], &whole[at + 1..]].concat());
        sandbox.fails(1, &format!("{line} bad.2bit"), &[words]);
    }
    sandbox.pipe(&format!("{line} -"), &whole).says(&["standard input: this is a .2bit genome"]);

    fs::create_dir(sandbox.path("folder")).unwrap();
    sandbox.fails(1, &format!("{line} folder"), &["folder holds no FASTA file"]);
    sandbox.write("folder/all.fa", sandbox.text("g.fa"));
    sandbox.write("folder/chr2.fa", ">chr2\nACGT\n");
    sandbox.fails(1, &format!("{line} folder"), &["chr2.fa, line 1", "line 3 of folder/all.fa"]);
    sandbox.write("folder/chr2.fa", "<html>Not found</html>\n");
    sandbox.fails(1, &format!("{line} folder"), &["chr2.fa, line 1", "expected a header"]);
}

#[test]
fn an_accession_has_the_name_in_its_description() {
    let sandbox = trained();
    let headers = [
        "NT_1.1 Homo sapiens chromosome 1 unlocalized genomic scaffold, GRCh38.p14 Primary Assembly",
        "NW_2.1 Homo sapiens chromosome 1 genomic patch of type FIX, GRCh38.p14 PATCHES",
        "NC_1.11 Homo sapiens chromosome 1, GRCh38.p14 Primary Assembly",
        "NT_3.1 Homo sapiens chromosome 2 genomic scaffold, GRCh38.p14 alternate locus group ALT_1",
        "NG_4.2 Homo sapiens BRCA1 DNA repair associated (BRCA1), RefSeqGene on chromosome 17",
        "NC_5.1:301-500 Homo sapiens chromosome 5, GRCh38.p14 Primary Assembly",
        "CM_23.2 Homo sapiens chromosome X, GRCh38 reference primary assembly",
        "NC_12920.1 Homo sapiens mitochondrion, complete genome",
        "NT_33779.5 Drosophila melanogaster chromosome 2L",
        "NW_6.1 Drosophila melanogaster chromosome Y Y_mapped_Scaffold_5 sequence",
        "NC_3071.7 Arabidopsis thaliana chromosome 4 sequence",
        "OU_7.1 Aus bus genome assembly, chromosome: 7",
    ];
    let index = named(&sandbox, &headers);
    for _ in ["plain", "indexed"] {
        for (name, id) in [
            ("chr1", Some("NC_1.11")),
            ("NT_1.1", Some("NT_1.1")),
            ("X", Some("CM_23.2")),
            ("23", Some("CM_23.2")),
            ("chrM", Some("NC_12920.1")),
            ("chr2L", Some("NT_33779.5")),
            ("Chr4", Some("NC_3071.7")),
            ("7", Some("OU_7.1")),
            ("chr2", None),
            ("chr17", None),
            ("chr5", None),
            ("chrY", None),
        ] {
            assert_eq!(meaning(&sandbox, name).as_deref(), id, "{name}");
        }
        sandbox.write("one.bed", "chr1\t0\t60\n");
        for line in ["predict m one.bed --genome n.fa", "scan m n.fa --exclude chr1"] {
            sandbox.ok(line).says(&["by the descriptions", "chromosome 1 is `NC_1.11`"]);
        }
        sandbox.write("n.fa.fai", &index);
    }
}

#[test]
fn a_chromosome_that_two_records_claim_is_neither() {
    let sandbox = trained();
    named(&sandbox, &["A1.1 Aus bus chromosome 1, shotgun", "A2.1 Aus bus chromosome 1, shotgun"]);
    sandbox.fails(1, "predict m peaks.bed --genome n.fa", &["does not have", "`A1.1`"]);
    sandbox.fails(2, "scan m n.fa --region chr1:1-100 -o x.bw", &["`A1.1`", "`A2.1`"]);
}

#[test]
fn plink_numbers_count_only_where_they_have_one_meaning() {
    let sandbox = trained();
    let human = [Some("chrX"), Some("chrY"), Some("chrX"), Some("chrM")];
    let cattle = [Some("chr23"), Some("chr24"), Some("chr25"), Some("chr26")];
    let horned = [Some("chr23"), None, None, None];
    for (autosomes, expected) in
        [(22, human), (2, human), (19, [None; 4]), (29, cattle), (23, horned)]
    {
        let numbers = (1..=autosomes).map(|number| format!("chr{number}"));
        let others = ["chrM", "chrX", "chrY"].map(String::from);
        named(&sandbox, &Vec::from_iter(others.into_iter().chain(numbers)));
        for (name, id) in ["23", "24", "25", "chr26"].into_iter().zip(expected) {
            assert_eq!(meaning(&sandbox, name).as_deref(), id, "{name} of {autosomes}");
        }
        assert_eq!(meaning(&sandbox, "PAR1").as_deref(), Some("chrX"));
    }
    named(&sandbox, &["chr1", "chrX"]);
    sandbox.write("v.vcf", format!("23\t1\t.\t{}\tAA\n", &bases("chrX", 200)[..1]));
    let run = sandbox.ok("variants m v.vcf --genome n.fa --background 0");
    run.says(&["PLINK's codes: chromosome 23 is `chrX`"]);
    assert_eq!(run.column("chrom"), ["23"]);
    assert!(!sandbox.ok("scan m n.fa --exclude 23").out.contains("chrX"));
}

#[test]
fn ref_is_the_first_base_of_an_iupac_code_and_no_other() {
    let sandbox = trained();
    let (codes, flank) = ("RYSWKMBDHVryN", bases("flank", 40));
    let line = "variants m v.vcf --genome i.fa --background 0";
    sandbox.write("i.fa", format!(">c\n{flank}{codes}{flank}\n"));
    let site = |at: usize, reference: &str| format!("c\t{}\t.\t{reference}\tT\n", 41 + at);
    for _ in ["plain", "indexed"] {
        let firsts = "ACCAGACAAAACN";
        sandbox.write("v.vcf", String::from_iter((0..13).map(|at| site(at, &firsts[at..=at]))));
        sandbox.append("v.vcf", &site(0, firsts));
        assert_eq!(sandbox.ok(line).column("pos").len(), 14);
        for (at, wrong) in [(0, "G"), (1, "A"), (4, "C"), (12, "A")] {
            sandbox.write("v.vcf", site(at, wrong));
            sandbox.fails(1, line, &["does not match"]);
        }
        sandbox.write("i.fa.fai", "c\t93\t3\t93\t94\n");
    }
}
