//! Regions and variants, as each tool writes them.

use mercer_io::Result;
use mercer_io::places::{Columns, Region, RegionFile, Role, Site, SiteReader};

use crate::{assert_error, input, saved_forms};

fn regions_by(bytes: impl AsRef<[u8]>, columns: &Columns) -> Result<Vec<Region>> {
    Ok(RegionFile::read(input(bytes), columns)?.regions)
}

fn regions(bytes: impl AsRef<[u8]>) -> Result<Vec<Region>> {
    regions_by(bytes, &Columns::default())
}

fn ranges(regions: &[Region]) -> Vec<(&str, usize, usize)> {
    regions.iter().map(|own| (own.chromosome.as_str(), own.start, own.end)).collect()
}

fn sites(bytes: impl AsRef<[u8]>) -> Result<Vec<String>> {
    let (mut reader, mut site) =
        (SiteReader::new(input(bytes), &Columns::default())?, Site::default());
    let mut all = Vec::new();
    while reader.read(&mut site)? {
        let alleles: Vec<_> = site.alternates().map(|allele| allele.unwrap_or("?")).collect();
        let Site { chromosome, position, reference, .. } = &site;
        all.push(format!("{chromosome} {position} {reference}>{}", alleles.join(",")));
    }
    Ok(all)
}

#[test]
fn every_table_gives_the_same_regions() {
    for text in [
        "chr1\t5\t100000\nchrUn_KI270\t9\t70\n",
        "browser hide all\ntrack name=\"a b\"\n# note\nchr1 5  100000\ntrack a\nchrUn_KI270 9\t70 x\n",
        "chrom\tchromStart\tchromEnd\nchr1\t5\t100000\ta name\nchrUn_KI270\t9\t70\t.\n",
        "\"chr1\"\t5\t1e+05\n\"chrUn_KI270\"\t9.0\t70\n",
        "chr1,5,100000\n,,\nchrUn_KI270,9,70\n",
        "My peaks\n\nchr1\t5\t100000\nchrUn_KI270\t9\t70\n",
        "chr1 5 100000 g 0 + 5 9 0 2 10,20, 0,80,\nchrUn_KI270 9 70 h 0 + 9 9 0 2 10,20, 0,40,\n",
        "V1 V2 V3\nchr1 5 100000\nchrUn_KI270 9 70\n",
        "#bin\tchrom\tchromStart\tchromEnd\n585\tchr1\t5\t100000\n585\tchrUn_KI270\t9\t70\n",
        "Peaks of May;;\n;;\nEND;Start;Chromosome\n100000;5;chr1\n70;9;chrUn_KI270\n",
        "chr1 5 100000\nchrUn_KI270\t9\t70\n",
        "# name score\nchr1\t5\t100000\nchrUn_KI270\t9\t70\n",
        "#PeakID\tchr\tstart\tend\tstrand\nchr1\t5\t100000\ta\t1\t+\nchrUn_KI270\t9\t70\t2\t1\t+\n",
        "#chrom\tstart\tend\tpeak_id\nchr1\t5\t100000\ta\nchrUn_KI270\t9\t70\tb\n",
        "V1\tV2\tV3\tV4\nchr1\t5\t100000\tchr1:1-2\nchrUn_KI270\t9\t70\tchr1:3-4\n",
        "#bin\tswScore\tmilliDiv\tgenoName\tgenoStart\tgenoEnd\n585\t5\t3\tchr1\t5\t100000\n585\t5\t3\tchrUn_KI270\t9\t70\n",
        // These count from 1.
        "Gene stable ID\tChromosome/scaffold name\tGene start (bp)\tGene end (bp)\nG\tchr1\t6\t100000\nH\tchrUn_KI270\t10\t70\n",
        "chr1-6-100000\t5\t7\nchrUn_KI270-10-70.1\t0\t2\n",
        "# HOMER Peaks\n#PeakID\tchr\tstart\tend\tstrand\na\tchr1\t6\t100000\t+\nb\tchrUn_KI270\t10\t70\t+\n",
        "PeakID (cmd=annotatePeaks.pl a b)\tChr\tStart\tEnd\tStrand\n2\tchr1\t6\t100000\t+\n1\tchrUn_KI270\t10\t70\t+\n",
        "end,start,findPeaks Score,chr\n100000,6,5,chr1\n70,10,4,chrUn_KI270\n",
        "a\tchr1\t6\t100000\t.\nb\tchrUn_KI270\t10\t70\t.\n",
        "# MACS\n\nchr\tstart\tend\tlength\nchr1\t6\t100000\t99995\nchrUn_KI270\t10\t70\t61\n",
        "\"\",\"seqnames\",\"start\",\"end\"\n\"4\",\"chr1\",6,1e+05\n\"2\",\"chrUn_KI270\",10,70\n",
        "seqnames start end\n4 chr1 6 100000\n2 chrUn_KI270 10 70\n",
        "##gff-version 3\nchr1\tx\tsite\t6\t100000\t.\t.\t.\tID=a;b=c,d\nchrUn_KI270\tx\tsite\t10\t70\t.\t.\t.\t.\n##FASTA\n>chr1\nACGT\n",
        "chr1\tx\texon\t6\t100000\t.\t+\t.\tgene_id \"a\";\nchrUn_KI270\tx\tCDS\t10\t70\t.\t+\t0\tgene_id \"b\";\n",
        "chr1-6-100000\nchrUn_KI270-10-70\n",
        "peak\nchr1_6_100000\nchrUn_KI270_10_70\n",
        "chr1:6-100,000\nchrUn_KI270:10-70\n",
        "\"\",\"x\"\n\"1\",\"chr1-6-100000\"\n\"2\",\"chrUn_KI270-10-70\"\n",
        "p_val,gene\n0.1,chr1-6-100000\n0.2,chrUn_KI270-10-70\n",
    ] {
        for bytes in saved_forms(text) {
            let all = regions(bytes).unwrap_or_else(|error| panic!("{text}{error}"));
            assert_eq!(ranges(&all), [("chr1", 5, 100_000), ("chrUn_KI270", 9, 70)], "{text}");
        }
    }
}

#[test]
fn a_column_has_a_meaning_only_where_the_layout_proves_it() {
    for (tool, rest, expected) in [
        ("narrowPeak", "p 9 . 2.5 -1 -1 30", (Some(9.0), Some(2.5), Some(130))),
        ("no summit", "p . . 2.5 -1 -1 -1", (None, Some(2.5), None)),
        ("IDR", "p 9 . 2.5 -1 -1 30 0.5 0.7 100 200", (Some(9.0), Some(2.5), Some(130))),
        ("BED12", "gene 9 + 100 200 0 2 10,20, 0,80,", (Some(9.0), None, None)),
        ("multicov", "p 9 . 41 37 52 12 9 15", (Some(9.0), None, None)),
        ("multicov of four", "p 9 . 41 37 52 12", (Some(9.0), None, None)),
        ("IDR of BED", ". 9 . 5.00 5.00 100 200 9.0 107 189 8.5", (Some(9.0), None, None)),
        ("BED9", "p 9 . 100 200 0", (Some(9.0), None, None)),
        ("gappedPeak", "p . . 0 0 0 2 1,1 0,99 24.0 -1 -1", (None, Some(24.0), None)),
        ("SEACR", "812.5 21.4 chr1:110-130", (Some(21.4), Some(812.5), Some(120))),
        ("SICER", "400 10 1e-90 20.1 1e-88", (None, None, None)),
    ] {
        for bytes in saved_forms(&format!("chr1 100 200 {rest}\n")) {
            let one = regions(bytes).unwrap().remove(0);
            assert_eq!((one.strength[0], one.strength[1], one.summit), expected, "{tool}");
        }
    }
    // One row of whole numbers does not make counts of a narrowPeak file.
    let peaks = regions("chr1 100 200 p 9 . 4 3 2 30\nchr1 300 400 q 9 . 4.5 -1 2 40\n").unwrap();
    let read = Vec::from_iter(peaks.iter().map(|peak| (peak.summit, peak.strength[2])));
    assert_eq!(read, [(Some(130), Some(3.0)), (Some(340), Some(2.0))]);
}

#[test]
fn a_summit_is_a_position_or_an_offset() {
    for text in [
        "chr\tstart\tend\tlength\tabs_summit\nchr1\t101\t200\t100\t131\n",
        "chrom,start,end,summit\nchr1,100,200,130\n",
        "chrom,start,end,summit\nchr1,100,200,30\n",
        "#chr\tstart\tend\tname\tscore\tstrand\tfc\tp\tq\tpeak\nchr1\t100\t200\ta\t5\t+\t2.5\t3\t2\t30\n",
        "#chrom\tstart\tend\nchr1\t100\t200\ta\t5\t+\t2.5\tinf\t2\t30\n",
        "seqnames,start,end,signalValue,peak\nchr1,101,200,2.5,30\n",
    ] {
        assert_eq!(regions(text).unwrap()[0].summit, Some(130), "{text}");
    }
    assert_eq!(regions("chrom,start,end,peak\nchr1,100,200,30\n").unwrap()[0].summit, None);
}

#[test]
fn the_stronger_peak_has_the_larger_strength() {
    let by = |column: &str| Columns::default().role(Role::Strength, column);
    let sicer = "chr1 1 5 400 10 1e-90 20.1\nchr1 7 9 120 45 0.004 1.3\n";
    for (text, columns) in [
        ("chr,start,end,p.value\nchr1,1,5,0.001\nchr1,7,9,0.4\n", Columns::default()),
        ("chr,start,end,-log10(pvalue)\nchr1,1,5,0.9\nchr1,7,9,0.4\n", Columns::default()),
        ("chr;start;end;Score\nchr1;1;5;10,5\nchr1;7;9;9,5\n", Columns::default()),
        ("chr,start,end,score,FRiP\nchr1,1,5,1,0.9\nchr1,7,9,2,0.4\n", by("frip")),
        ("chr1 1 5 a 0.99 +\nchr1 7 9 b 3e-7 +\n", Columns::default()),
        (
            "chr,start,end,Q\nchr1,1,5,0.01\nchr1,7,9,0.9\n",
            Columns::default().role(Role::Significance, "q"),
        ),
        ("chr,start,end,padj\nchr1,1,5,0.9\nchr1,7,9,NA\n", Columns::default()),
        (sicer, by("7")),
        (sicer, by("6")),
    ] {
        let all = regions_by(text, &columns).unwrap();
        assert!(all[0].strength > all[1].strength, "{text}");
    }
}

#[test]
fn the_strand_and_the_name_are_found() {
    for (text, name) in [
        ("chr1 1 5 +\nchr1 7 9 -\n", ""),
        ("chrom start end strand gene\nchr1 1 5 + a\nchr1 7 9 - b\n", ""),
        ("chrom start end gene Strand\nchr1 1 5 a +\nchr1 7 9 b -\n", "b"),
        ("a 1 1 5 +\nb 1 7 9 -\n", "b"),
        ("name chr start end strand\na 1 1 5 1\nb 1 7 9 -1\n", "b"),
        ("a chr1 1 5 0\nb chr1 7 9 1\n", "b"),
        ("1\tx\ty\t1\t5\t.\t+\t.\tID=1\n1\tx\ty\t7\t9\t.\t-\t.\tID=2;Name=b\n", "b"),
        ("chr1:1-5(+)\nchr1:7-9(-)\n", "chr1:7-9(-)"),
    ] {
        let all = regions(text).unwrap();
        assert!(!all[0].is_reverse && all[1].is_reverse && all[1].name == name, "{text}");
    }
}

#[test]
fn the_user_names_the_columns_that_mercer_does_not_know() {
    let text = "Run 7\nBis\tVon\tSeq\tn\n70\t10\tchr2\t3\n";
    assert_error(regions(text), Some(2), "chromosome=COLUMN,start=COLUMN,end=COLUMN");
    let roles = [("chr", "seq"), ("start", "Von"), ("stop", "1")];
    let named = roles
        .iter()
        .fold(Columns::default(), |all, (role, own)| all.role(role.parse().unwrap(), *own));
    assert_eq!(ranges(&regions_by(text, &named).unwrap()), [("chr2", 10, 70)]);
    let file =
        RegionFile::read(input(text), &named.clone().counted_from_one(true).label("n")).unwrap();
    assert_eq!((file.regions[0].start, &file.regions[0].labels[0][..]), (9, "3"));
    assert!(file.reading.contains("counted from 1") && file.reading.contains("`Von` = start"));
    assert_error(regions_by(text, &named.label("m")), None, "no column `m`; it has `Bis`");
}

#[test]
fn a_bad_region_is_named() {
    assert_error(regions("chr1 1 2\nchr1 5\n"), Some(2), "the end is missing");
    assert_error(regions("chr2\tNA\tNA\nchr1\t1\t2\n"), Some(1), "`NA` is not a whole number");
    assert_error(regions("chr1 9 2\n"), Some(1), "before the start");
    assert_error(regions("chr1 -1 2\nchr1 1 2\n"), Some(1), "`-1` is not a whole number");
    assert_error(regions("chr1 1 2\nchr1 1 1.23E+08\n"), Some(2), "not a whole number");
    assert_error(regions("chr1 100 200 p 0 . 1.5 1 1 150\n"), Some(1), "within the peak");
    assert_error(regions("chr1 100 200 p 0 . 1.5 1 1 -73\n"), Some(1), "the summit at `-73`");
    assert_error(regions("chr,start,end,strand\nchr1,1,5,x\n"), Some(2), "the strand `x`");
    assert_error(regions("chr1-1-5\nchr1-7-9\nchr1\n"), Some(3), "tells no place");
    assert_error(regions("chr,start,end\nchr1,1,5,6\nchr1,1,5\n"), Some(2), "4 cells");
}

#[test]
fn every_form_of_vcf_gives_the_same_sites() {
    let rows = "1\t5\trs1\ta\tg,<DEL>,*,ATT\t.\tPASS\tA=\"b c\n1\t9\t.\tCA\tC,]2:3]C,.C,N\n";
    let full = "##fileformat=VCFv4.2\n\"##INFO=<ID=A,Number=1>\"\n#CHROM\tPOS\tID\tREF\tALT\n";
    for header in ["", "##fileformat=VCFv4.2\n", full, "chr\tpos\tid\tref\talt\n"] {
        for bytes in saved_forms(&format!("{header}{rows}")) {
            assert_eq!(sites(bytes).unwrap(), ["1 5 A>G,?,?,ATT", "1 9 CA>C,?,?,?"], "{header}");
        }
    }
}

#[test]
fn every_table_gives_the_same_sites() {
    for text in [
        "1 5 . A G\n1 9 . CA C\n",
        "#CHROM POS ID ALT REF\n1 5 . G A\n1 9 . C CA\n",
        "1\t5\tA\tG\tv1\n1\t9\tCA\tC\t.\n",
        "1 rs1 0 5 G A\n1 rs2 0.1 9 C CA\n",
        "1 4 5 rs1 A G\n1 8 10 rs2 CA C\n",
        "1 rs1 0 5 G A\n1 1:9:CA:C 0.1 9 CA C\n",
        "CHR POS MarkerID Allele1 Allele2\n1 5 a A G\n1 9 b CA C\n",
        "lead snp chr pos\n1:5:A:G 1:5:A:G 1 5\n1:5:A:G 1:9:CA:C 1 9\n",
        "1 4 5 A G\n1 8 10 CA C\n",
        "1 5 5 A G\n1 9 10 CA C\n",
        "1_5_A_G_b38\n1_9_CA_C_b38\n",
        "1-5-A-G\n1:9:CA:C\n",
        "gene variant_id slope\nx 1:5:A>G 0.1\ny 1:9_CA/C 0.2\n",
        "MarkerName Allele1 Allele2\n1:5 g a\n1:9 c ca\n",
        "SNP,CHR,BP,A1,A2\nrs1,1,5,G,A\nrs3,NA,NA,G,A\nrs2,1,9,C,CA\n",
        "#CHROM\tPOS\tID\tREF\tALT\tA1\tA2\n1\t5\t.\tA\tG\tA\tG\n1\t9\t.\tCA\tC\tC\tCA\n",
    ] {
        for bytes in saved_forms(text) {
            assert_eq!(
                sites(bytes).unwrap_or_else(|error| panic!("{text}{error}")),
                ["1 5 A>G", "1 9 CA>C"],
                "{text}"
            );
        }
    }
    // An insertion after base 5, as ANNOVAR, MAF and Ensembl write it.
    for ends in ["5 5", "5 6", "6 5"] {
        let text = format!("chr start end ref alt\n1 {ends} - T\n1 9 10 CA -\n");
        assert_eq!(sites(text).unwrap(), ["1 6 >T", "1 9 CA>"]);
    }
    assert_eq!(
        sites("CHR BP A1 A2\n1 5 I D\n1 5 D I\n1 5 0 A\n").unwrap().concat().matches('?').count(),
        3
    );
}

#[test]
fn a_bad_site_is_named() {
    assert_error(sites("1 5 . A G\n1 7 . A G\n1 6 . A\n"), Some(3), "an allele is missing");
    assert_error(sites("1 5 . A G\n1 x . A G\n"), Some(2), "position `x`");
    assert_error(sites("X NA A G v\nX 5 A G w\n"), Some(1), "position `NA`");
    assert_error(sites("1 5 . - G\n"), Some(1), "the base before");
    assert_error(sites("#CHROM POS ID REF ALT\n1 5 A G rs1\n"), Some(2), "alt `rs1`");
    assert_error(sites("1_5_A_G\n1_7_A_G\n1_9_C/G/T\n"), Some(3), "tells no place");
    assert_eq!(sites("1:5:A:*\n").unwrap(), ["1 5 A>?"]);
    assert_error(sites("rs123\nrs456\n"), Some(1), "rs numbers");
    assert_error(sites("CHR BP A1\n1 5 A\n"), Some(1), "ref=COLUMN,alt=COLUMN");
    assert_error(sites("BCF\x02\x02\0\0"), None, "bcftools");
}

#[test]
fn malformed_rows_are_counted_and_the_first_are_named() {
    let text = "chr,start,end\nchr1,1,5\nchr1,x,5\nchr1,9,2\nchr1,1,5,6\nchr1,y,5\nchr1,3,5\n";
    assert_eq!(
        regions(text).unwrap_err().to_string(),
        "in: 4 of 6 rows cannot be read
  line 3: the start `x` is not a whole number from 0; write all its digits, or begin the line with `#`
  line 4: the end 2 is before the start 9; swap them
  line 5: the row has 4 cells, but the table has 3; put quotes around a cell that holds the separator
  line 6: the start `y` is not a whole number from 0"
    );
    let row = |at| format!("1\t{at}\t.\tA\t{}\n", if at % 500 == 0 { "rs1" } else { "G" });
    let error = sites(String::from_iter((1..=4000).map(row))).unwrap_err().to_string();
    assert!(
        error.starts_with("in: 8 of 4000 rows cannot be read\n  line 500: alt `rs1`"),
        "{error}"
    );
    assert!(error.ends_with("line 2500: alt `rs1` is not an allele\n  and 3 more"), "{error}");
}
