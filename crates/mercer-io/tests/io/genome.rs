//! BED, VCF and indexed FASTA.

use std::fs;
use std::io::Write;

use mercer_io::{IndexedFasta, Result, bed, vcf};

use crate::{assert_error, input, saved_forms};

fn regions(bytes: impl AsRef<[u8]>) -> Result<Vec<bed::Record>> {
    let (mut reader, mut record) = (bed::Reader::new(input(bytes)), bed::Record::default());
    let mut all = Vec::new();
    while reader.read(&mut record)? {
        all.push(record.clone());
    }
    Ok(all)
}

fn sites(bytes: impl AsRef<[u8]>) -> Result<Vec<String>> {
    let (mut reader, mut site) = (vcf::Reader::new(input(bytes))?, vcf::Record::default());
    let mut all = Vec::new();
    while reader.read(&mut site)? {
        let alleles: Vec<_> = site.alternates().map(|allele| allele.unwrap_or("?")).collect();
        let vcf::Record { chromosome, position, id, reference, .. } = &site;
        all.push(format!("{chromosome} {position} {id} {reference} {}", alleles.join(",")));
    }
    Ok(all)
}

#[test]
fn every_layout_of_bed_gives_the_same_regions() {
    for text in [
        "chr1\t5\t100000\nchr2\t0\t7\n",
        "browser hide all\ntrack name=\"a b\"\n# note\nchr1 5  100000\nchr2 0 7 x\n",
        "chrom\tchromStart\tchromEnd\nchr1\t5\t100000\ta name\nchr2\t0\t7\t.\n",
        "\"chr1\"\t5\t1e+05\n\"chr2\"\t0.0\t7\n",
        "chr1,5,100000\n,,\nchr2,0,7\n",
    ] {
        for bytes in saved_forms(text) {
            let all = regions(bytes).unwrap();
            let all: Vec<_> = all.iter().map(|r| (r.chromosome.as_str(), r.start, r.end)).collect();
            assert_eq!(all, [("chr1", 5, 100_000), ("chr2", 0, 7)], "{text}");
        }
    }
}

#[test]
fn only_narrowpeak_has_a_summit() {
    let read = |rest: &str| {
        let one = regions(format!("chr1 100 200 {rest}")).unwrap().remove(0);
        (one.score, one.signal, one.summit)
    };
    assert_eq!(read("p 9 . 2.5 -1 -1 30"), (Some(9.0), Some(2.5), Some(130)));
    assert_eq!(read("p . . 2.5 -1 -1 -1"), (None, Some(2.5), None));
    assert_eq!(read("p 9 . 2.5 -1 -1 30 0.5 0.7 100 200"), (Some(9.0), Some(2.5), Some(130)));
    assert_eq!(read("gene 9 + 100 200 0 2 10,20, 0,80,"), (Some(9.0), None, None));
}

#[test]
fn a_column_has_a_meaning_only_where_the_layout_proves_it() {
    for (tool, rest, expected) in [
        ("multicov", "p 9 . 41 37 52 12 9 15", (Some(9.0), None, None)),
        ("multicov of four", "p 9 . 41 37 52 12", (Some(9.0), None, None)),
        ("IDR of BED", ". 9 . 5.00 5.00 100 200 9.0 107 189 8.5", (Some(9.0), None, None)),
        ("BED9", "p 9 . 100 200 0", (Some(9.0), None, None)),
        ("gappedPeak", "p . . 0 0 0 2 1,1 0,99 24.0 -1 -1", (None, Some(24.0), None)),
        ("SEACR", "812.5 21.4 chr1:110-130", (Some(21.4), None, Some(120))),
        ("SICER", "400 10 1e-90 20.1 1e-88", (None, None, None)),
    ] {
        for bytes in saved_forms(&format!("chr1 100 200 {rest}\n")) {
            let one = regions(bytes).unwrap().remove(0);
            assert_eq!((one.score, one.signal, one.summit), expected, "{tool}");
        }
    }
    // One row of whole numbers does not make counts of a narrowPeak file.
    let peaks = regions("chr1 100 200 p 9 . 4 3 2 30\nchr1 300 400 q 9 . 4.5 -1 2 40\n").unwrap();
    let read = Vec::from_iter(peaks.iter().map(|peak| (peak.summit, peak.significance)));
    assert_eq!(read, [(Some(130), Some(3.0)), (Some(340), Some(2.0))]);
}

#[test]
fn the_strand_is_found_by_its_name_or_its_signs() {
    for text in [
        "chr1 1 5 +\nchr1 7 9 -\n",
        "chrom start end strand gene\nchr1 1 5 + a\nchr1 7 9 - b\n",
        "chrom start end gene Strand\nchr1 1 5 a +\nchr1 7 9 b -\n",
    ] {
        let all = regions(text).unwrap();
        assert!(!all[0].is_reverse && all[1].is_reverse && all[1].name != "-", "{text}");
    }
}

#[test]
fn a_bad_region_is_named() {
    assert_error(regions("chr1 1 2\nchr1 5\n"), Some(2), "a start and an end");
    assert_error(regions("chr1 9 2\n"), Some(1), "before the start");
    assert_error(regions("chr1 -1 2\n"), Some(1), "`-1` is not a whole number");
    assert_error(regions("chr1 1 1.23E+08\n"), Some(1), "not a whole number");
    assert_error(regions("chr1 100 200 p 0 . 1.5 1 1 150\n"), Some(1), "offset from the start");
    assert_error(regions("chr1 100 200 p 0 . 1.5 1 1 -73\n"), Some(1), "the summit -73 bases");
}

#[test]
fn every_form_of_vcf_gives_the_same_sites() {
    let rows = "1\t5\trs1\ta\tg,<DEL>,*,ATT\t.\tPASS\tA=b c\n1 9 . CA C,]2:3]C,.C,N\n";
    for header in ["", "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\n", "chr pos id ref alt\n"]
    {
        for bytes in saved_forms(&format!("{header}{rows}")) {
            assert_eq!(sites(bytes).unwrap(), ["1 5 rs1 A G,?,?,ATT", "1 9 . CA C,?,?,?"]);
        }
    }
}

#[test]
fn a_bad_site_is_named() {
    assert_error(sites("1 5 . A G\n1 6 A G\n"), Some(2), "under five columns");
    assert_error(sites("1 x . A G\n"), Some(1), "POS `x`");
    assert_error(sites("1 5 . - G\n"), Some(1), "the base before it");
    assert_error(sites("1 5 A G rs1\n"), Some(1), "ALT `rs1`");
    assert_error(sites("#CHROM POS ID ALT REF\n1 5 . A G\n"), Some(1), "in that order");
    assert_error(sites("BCF\x02\x02\0\0"), None, "bcftools");
}

/// A BGZF file with blocks of `size` bytes, and its `.gzi`.
fn bgzip(text: &str, size: usize) -> (Vec<u8>, Vec<u8>) {
    let (mut writer, mut offsets) = (noodles_bgzf::io::Writer::new(Vec::new()), Vec::new());
    for (block, bytes) in text.as_bytes().chunks(size).enumerate() {
        offsets.extend([writer.position(), (size * block) as u64]);
        writer.write_all(bytes).and_then(|()| writer.flush()).unwrap();
    }
    offsets[1] = offsets.len() as u64 / 2 - 1;
    (writer.finish().unwrap(), offsets[1..].iter().flat_map(|n| n.to_le_bytes()).collect())
}

#[test]
fn an_index_gives_any_piece_of_a_plain_or_bgzipped_file_unless_it_is_stale() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let text = ">a first\r\nACGTA\r\nCGTac\r\ngN\r\n>b\r\nTTTTT\r\nG\r\n";
    let (packed, gzi) = bgzip(text, 10);
    let cut = &packed[..packed.len() - 28];
    fs::write(path("g.fa.gz.gzi"), gzi).unwrap();

    for (name, bytes) in [("g.fa", text.as_bytes()), ("g.fa.gz", &packed)] {
        fs::write(path(name), bytes).unwrap();
        assert!(IndexedFasta::open(path(name)).unwrap().is_none());
        fs::write(path(&format!("{name}.fai")), "a\t12\t10\t5\t7\nb\t6\t32\t5\t7\n").unwrap();
        let mut file = IndexedFasta::open(path(name)).unwrap().unwrap();
        for (index, all) in ["ACGTACGTacgN", "TTTTTG"].into_iter().enumerate() {
            for (start, end) in (0..=all.len()).flat_map(|end| (0..=end).map(move |s| (s, end))) {
                let mut piece = Vec::new();
                file.read(index, start..end, &mut piece).unwrap();
                assert_eq!(piece, &all.as_bytes()[start..end]);
            }
        }
    }
    fs::write(path("g.fa.gz"), cut).unwrap();
    let error = IndexedFasta::open(path("g.fa.gz")).unwrap_err();
    assert!(error.to_string().contains("end-of-file marker"), "{error}");
    for changed in
        [text.replace(">b", ">c"), text.replace('\r', ""), text.replace("TT\r\nG", "TT\r\nGG")]
    {
        fs::write(path("g.fa"), changed).unwrap();
        let mut file = IndexedFasta::open(path("g.fa")).unwrap().unwrap();
        let error = file.read(1, 0..2, &mut Vec::new()).unwrap_err();
        assert!(error.to_string().contains("out of date"), "{error}");
    }
}

#[test]
fn a_damaged_index_or_block_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let read = |packed: &[u8], gzi: &[u8], fai: &str| -> Result<Vec<u8>> {
        for (name, bytes) in [("g.gz", packed), ("g.gz.gzi", gzi), ("g.gz.fai", fai.as_bytes())] {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        let (mut file, mut all) =
            (IndexedFasta::open(folder.path().join("g.gz"))?.unwrap(), vec![]);
        for (index, length) in Vec::from_iter(file.sequences().map(|one| one.1).enumerate()) {
            file.read(index, 0..length, &mut all)?;
        }
        Ok(all)
    };
    let (packed, gzi) = bgzip(">empty\n>a\nACGTA\nCGTAC\nGT", 10);
    let fai = "empty\t0\t7\t0\t0\r\n\r\na 12 10 5 6\r\n";
    assert_eq!(read(&packed, &gzi, fai).unwrap(), b"ACGTACGTACGT");

    for (fai, words) in [
        ("", "the index is empty"),
        ("empty 0 7 0 0", "more sequences than its index"),
        ("a 12 10 5", "line 1: expected a name and four numbers"),
        ("a 12 10 0 0", "four numbers"),
        ("a 12 10 6 5", "four numbers"),
        ("a 12 18446744073709551615 5 6", "four numbers"),
        ("a 18446744073709551615 10 1 2", "four numbers"),
        ("a 12 1000000000000 5 6", "out of date"),
        ("a 1000000000000 10 5 6", "out of date"),
        ("a 13 10 6 7", "out of date"),
    ] {
        let error = read(&packed, &gzi, fai).unwrap_err();
        assert!(error.to_string().contains(words), "{fai}: {error}");
    }
    for at in 0..gzi.len() {
        let mut changed = gzi.clone();
        changed[at] ^= 0xff;
        assert!(read(&packed, &changed, fai).is_err() && read(&packed, &gzi[..at], fai).is_err());
    }
    let mut changed = packed.clone();
    changed[20] ^= 1;
    assert!(read(&changed, &gzi, fai).is_err());
}
