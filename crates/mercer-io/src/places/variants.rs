//! The sites and alleles of a VCF file, of a table, or of a list of ids.
//!
//! ```
//! use mercer_io::{Input, places};
//!
//! let text = "##fileformat=VCFv4.3\n#CHROM\tPOS\tID\tREF\tALT\nchr1\t101\trs1\tA\tG,<DEL>\n";
//! let input = Input::new("a.vcf", text.as_bytes())?;
//! let mut reader = places::SiteReader::new(input, &places::Columns::default())?;
//! let mut site = places::Site::default();
//! assert!(reader.read(&mut site)?);
//! assert_eq!((site.position, site.alternates().collect()), (101, vec![Some("G"), None]));
//! # Ok::<(), mercer_io::Error>(())
//! ```

use super::cells::{self, Locus, are_alleles, is_bases, locus};
use super::layout;
use super::roles::{Columns, Role};
use super::sheet::Sheet;
use crate::error::quote;
use crate::table::{Row, is_missing};
use crate::{Input, Result};

/// The two ways in which a table has its alleles. The first of each pair is the likelier REF.
const ORDERED: [Role; 2] = [Role::Ref, Role::Alt];
const UNORDERED: [Role; 2] = [Role::OtherAllele, Role::EffectAllele];

/// One line of variants. Reading into the same site again reuses its memory.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// The chromosome, as typed.
    pub chromosome: String,
    /// Where REF begins, counted from 1 however the file counts. An empty REF stands before it.
    pub position: usize,
    /// Its name, which is `.` if there is none.
    pub id: String,
    /// REF, in upper case.
    pub reference: String,
    /// The line that it is on, from 1.
    pub line: u64,
    alternates: String,
}

impl Site {
    /// Each ALT allele in upper case, or `None` for one that does not spell out its bases: a symbol
    /// such as `<DEL>` or `*`, a breakend, an allele with N in it, or the missing value.
    pub fn alternates(&self) -> impl Iterator<Item = Option<&str>> {
        let is_spelt = |allele: &&str| allele.bytes().all(|base| b"ACGT".contains(&base));
        self.alternates.split(',').map(move |allele| Some(allele).filter(is_spelt))
    }
}

/// A streaming reader of variants.
#[derive(Debug)]
pub struct SiteReader {
    sheet: Sheet,
    /// The columns of the alleles, unless they are in the ids.
    alleles: Option<[Role; 2]>,
    row: Row,
    unplaced: usize,
}

impl SiteReader {
    /// Reads the first rows ahead, to find the columns.
    pub fn new(input: Input, columns: &Columns) -> Result<Self> {
        let is_vcf = input.is_vcf();
        let mut sheet = Sheet::open(input, columns, &layout::of_variants)?;
        sheet.format = sheet.format.or(is_vcf.then_some(("VCF", 1)));
        let is_given = |pair: &[Role; 2]| pair.iter().any(|&role| sheet.has(role));
        let is_found = |pair: &[Role; 2]| {
            pair.iter().all(|role| role.names().any(|name| sheet.named(name).is_some()))
        };
        let pairs = [ORDERED, UNORDERED];
        let alleles = pairs.into_iter().find(is_given).or(pairs.into_iter().find(is_found));
        // SAIGE tests its second allele.
        if alleles == Some(UNORDERED)
            && sheet.named("AF_Allele2").or(sheet.named("MarkerID")).is_some()
        {
            sheet.offer(Role::EffectAllele, sheet.named("Allele2"));
            sheet.offer(Role::OtherAllele, sheet.named("Allele1"));
        }
        sheet.find(alleles.as_ref().map_or(&[], |pair| pair));
        if !sheet.has(Role::Place) {
            sheet.find(&[Role::Chromosome]);
            sheet.find(if sheet.has(Role::Start) { &[] } else { &[Role::Position] });
            sheet.find(if sheet.has(Role::Position) { &[] } else { &[Role::Start, Role::End] });
        }
        let has_site =
            sheet.has(Role::Chromosome) && (sheet.has(Role::Position) || sheet.has(Role::Start));
        let position =
            sheet.column(Role::Position).or(sheet.column(Role::Start)).filter(|_| has_site);
        // Another column may name a lead variant, or this one in another build.
        let is_own = |id: Locus<'_>, row: &Row| {
            position
                .is_none_or(|at| cells::position(row.cell(at)).is_some_and(|own| own == id.start))
        };
        match alleles {
            None => sheet.find_ids(&|id, row| id.alleles.is_some() && is_own(id, row)),
            Some(_) if !has_site => sheet.find_ids(&|id, _| id.end.is_none()),
            Some(_) => {}
        }
        let has_alleles =
            alleles.map_or(sheet.has(Role::Place), |pair| pair.iter().all(|&own| sheet.has(own)));
        if !(has_alleles && (has_site || sheet.has(Role::Place))) && sheet.reader.sample().len() > 0
        {
            let [first, second] = alleles.unwrap_or(ORDERED);
            let is_rs = |row: &Row| row.cells().any(|cell| cell.starts_with("rs"));
            let formats = match !has_site && sheet.reader.sample().all(is_rs) {
                true => "their places, which rs numbers do not tell",
                false => "VCF, or ids such as `chr1:101:A:G`",
            };
            return Err(sheet.lacking(&[Role::Chromosome, Role::Position, first, second], formats));
        }
        // The further columns of a VCF file are named after samples.
        sheet.offer(Role::Name, sheet.named("ID").filter(|&at| at == 2));
        sheet.find(&[Role::Name]);
        sheet.offer(Role::Name, sheet.column(Role::Place));

        let length = |row: &Row| {
            Some(sheet.cell(row, alleles?[0])).filter(|own| is_bases(own)).map(str::len)
        };
        let first_base = match sheet.first_base_by(&length) {
            Some(first) => (first, " as the ends show".into()),
            None if sheet.named("chromStart").is_some() => (0, " as `chromStart` shows".into()),
            // Were it not so, the genome would not bear the alleles out.
            None => (1, String::new()),
        };
        sheet.count_from(columns, first_base);
        Ok(Self { sheet, alleles, row: Row::default(), unplaced: 0 })
    }

    /// The name that errors give the file.
    pub fn name(&self) -> &str {
        &self.sheet.name
    }

    /// How its columns are read, and whether it counts from 0 or 1, in a sentence for the log.
    pub fn reading(&self) -> String {
        self.sheet.describe()
    }

    /// Whether the file says which allele is the genome's. If not, [`Site::reference`] is only the
    /// likelier: the first in an id, or that which is not the effect allele.
    pub fn tells_reference(&self) -> bool {
        self.alleles == Some(ORDERED)
    }

    /// How many rows were skipped so far, as they say that their place is unknown.
    pub fn unplaced(&self) -> usize {
        self.unplaced
    }

    /// Reads the next line into `site`. False at the end of the file. After a malformed line the
    /// rest is read too, so that the error counts all such lines.
    pub fn read(&mut self, site: &mut Site) -> Result<bool> {
        while self.sheet.read(&mut self.row)? {
            let (sheet, row) = (&self.sheet, &self.row);
            let mut columns = [Role::Place, Role::Position, Role::Start].into_iter();
            let place = columns.find_map(|role| sheet.column(role));
            // Summary statistics keep the rows that could not be lifted over.
            if sheet.format.is_none() && place.is_some_and(|at| is_missing(row.cell(at))) {
                self.unplaced += 1;
                continue;
            }
            match self.parse(site) {
                Ok(()) if self.sheet.malformed.count() == 0 => return Ok(true),
                Ok(()) => {}
                Err(why) => self.sheet.malformed.add(self.row.line(), || why),
            }
        }
        Ok(false)
    }

    fn parse(&self, site: &mut Site) -> Result<(), String> {
        let cell = |role| self.sheet.cell(&self.row, role);
        let Locus { chromosome, start, end, alleles, .. } = self.sheet.locus(&self.row)?;
        let allele = |role| match cell(role) {
            // It would pass for bases.
            "NA" => Ok("."),
            "" if self.sheet.format.is_none() => Ok("."),
            "" => Err("an allele is missing; add it, or begin the line with `#`".into()),
            own if are_alleles(own) => Ok(own),
            own => Err(format!("{role} {} is not an allele; spell out its bases", quote(own))),
        };
        let [mut reference, mut alternates] = match self.alleles {
            Some([first, second]) => [allele(first)?, allele(second)?],
            None => {
                alleles.ok_or_else(|| format!("{} has no alleles", quote(cell(Role::Place))))?
            }
        };
        // The genome may fit both alleles of an indel, and then only its id tells their order.
        let is_turned = |[first, second]: [&str; 2]| {
            first.eq_ignore_ascii_case(alternates) && second.eq_ignore_ascii_case(reference)
        };
        if reference.len() != alternates.len()
            && !self.tells_reference()
            && locus(cell(Role::Name)).and_then(|id| id.alleles).is_some_and(is_turned)
        {
            (reference, alternates) = (alternates, reference);
        }
        site.position = start + 1 - self.sheet.first_base();
        match end {
            // ANNOVAR, MAF, Ensembl and BED all put an insertion after the lower of its two numbers.
            Some(end) if reference == "-" => site.position = start.min(end) + 1,
            None if reference == "-" && self.tells_reference() => {
                return Err(
                    "REF is `-`, and no end tells on which side of the position the bases \
                            go; write the base before them too, as VCF does with A to AT"
                        .into(),
                );
            }
            // Such a row has no allele to score, or none that the genome could show to be REF.
            _ if !is_bases(reference) || (alternates == "-" && !self.tells_reference()) => {
                alternates = ".";
            }
            _ => {}
        }
        let copy = |allele: &str, text: &mut String| {
            text.clear();
            text.extend(allele.chars().filter(|&c| c != '-').map(|c| c.to_ascii_uppercase()));
        };
        copy(reference, &mut site.reference);
        copy(alternates, &mut site.alternates);
        chromosome.clone_into(&mut site.chromosome);
        if is_missing(cell(Role::Name)) { "." } else { cell(Role::Name) }.clone_into(&mut site.id);
        site.line = self.row.line();
        Ok(())
    }
}
