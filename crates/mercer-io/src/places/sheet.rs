//! A table whose columns have their roles, and what regions and variants read from it alike.

use mercer_gram::setting::{COLUMN, COUNT_FROM};

use super::cells::{Locus, locus, position};
use super::layout::{Layout, is_record};
use super::roles::{Columns, Role, is_named};
use crate::error::quote;
use crate::table::{self, Hints, Row, same_name};
use crate::{Error, Faults, Input, Result};

#[derive(Debug)]
pub struct Sheet {
    pub name: String,
    pub reader: table::Reader,
    /// From the header, or else from the layout. Any may be empty.
    names: Vec<String>,
    pub has_header: bool,
    /// What the rows prove, with a header or without.
    pub layout: Option<Layout>,
    /// What the layout is, and the number of its first base, if there is no header.
    pub format: Option<(&'static str, usize)>,
    /// The roles in use, and their columns. The user may have said that one has none.
    roles: Vec<(Role, Option<usize>)>,
    /// 0 or 1, and how that is known.
    first_base: (usize, String),
    /// How many rows were read, and those of them that are malformed.
    rows: usize,
    pub malformed: Faults,
}

impl Sheet {
    /// Finds the header, a layout that `prove` sees in the rows, and the columns that the user has named.
    pub fn open(
        input: Input,
        columns: &Columns,
        prove: &dyn Fn(&[&Row]) -> Option<Layout>,
    ) -> Result<Self> {
        let name = input.name().to_owned();
        let given = columns.roles.iter().map(|(_, column)| column).chain(&columns.labels);
        let hints = Hints::new()
            .names(given.filter(|own| !own.is_empty() && own.parse::<usize>().is_err()))
            .usual_names(Role::all_names());
        let hints = hints.spaces().comments().places(is_record, &input);
        let reader = table::Reader::with_hints(input, &hints)?;
        let rows = Vec::from_iter(reader.sample());
        let layout = prove(&rows);
        let header =
            reader.header().filter(|header| layout.is_none() || is_borne_out(header, &rows));
        let names = match header {
            Some(header) => header.cells().map(Into::into).collect(),
            None => layout.iter().flat_map(|own| own.names.split(' ')).map(Into::into).collect(),
        };
        let has_header = header.is_some();
        let format = layout.filter(|_| !has_header).map(|own| (own.format, own.first_base));
        let (roles, first_base, malformed) = Default::default();
        let mut sheet = Self {
            name,
            reader,
            names,
            has_header,
            layout,
            format,
            roles,
            first_base,
            rows: 0,
            malformed,
        };
        for (role, column) in &columns.roles {
            let at = (!column.is_empty()).then(|| sheet.given(column)).transpose()?;
            sheet.roles.push((*role, at));
        }
        Ok(sheet)
    }

    /// Reads the next row that has the table's width. At the end, which is false, it is an error
    /// if any row was malformed.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        // GFF may end with the sequences.
        while self.reader.read_any(row)? && !(self.is_gff() && row.cell(0).starts_with('>')) {
            self.rows += 1;
            match self.reader.check_width(row) {
                Ok(()) => return Ok(true),
                Err(why) => self.malformed.add(row.line(), || why),
            }
        }
        let Self { name, rows, malformed, .. } = self;
        match (malformed.count(), malformed.only()) {
            (0, _) => Ok(false),
            (_, Some((line, why))) => Err(Error::at_line(name, *line, why)),
            (count, _) => Err(Error::in_file(
                name,
                format!("{count} of {rows} rows cannot be read{malformed}"),
            )),
        }
    }

    pub fn is_gff(&self) -> bool {
        self.format.is_some_and(|(format, _)| format == "GFF")
    }

    /// The column that the user means by a name or a number.
    pub fn given(&self, column: &str) -> Result<usize> {
        let width = self.width();
        let numbered = column.parse::<usize>().ok().filter(|number| (1..=width).contains(number));
        let named = self.names.iter().take(width).position(|own| same_name(own, column));
        let found = named.or(numbered.map(|number| number - 1)).or_else(|| self.named(column));
        found.ok_or_else(|| {
            let (column, all) = (quote(column), self.list());
            Error::in_file(&self.name, format!("there is no column {column}; it has {all}"))
        })
    }

    pub fn width(&self) -> usize {
        let widths = self.reader.sample().map(|row| row.cells().len());
        widths.max().unwrap_or(self.reader.width())
    }

    /// The first column that has this name.
    pub fn named(&self, name: &str) -> Option<usize> {
        let is_name = |own: &String| own.is_empty() == name.is_empty() && is_named(own, name);
        self.names.iter().take(self.width()).position(is_name)
    }

    /// Gives each of these roles to the column with its usual name, unless the user has given it.
    pub fn find(&mut self, roles: &[Role]) {
        for &role in roles {
            self.offer(role, role.names().find_map(|name| self.named(name)));
        }
    }

    /// Gives a role to a column, unless that role or that column is settled.
    pub fn offer(&mut self, role: Role, column: Option<usize>) {
        let may_share = |own: Role| [own, role].contains(&Role::Place);
        let clashes = |&(own, at): &(Role, _)| own == role || (at == column && !may_share(own));
        if column.is_some() && !self.roles.iter().any(clashes) {
            self.roles.push((role, column));
        }
    }

    /// Keeps a role from any column, unless it has one.
    pub fn withhold(&mut self, role: Role) {
        if !self.has(role) {
            self.roles.push((role, None));
        }
    }

    /// Finds the first column in which most cells are ids of the wanted kind.
    pub fn find_ids(&mut self, is_wanted: &dyn Fn(Locus<'_>, &Row) -> bool) {
        let holds_ids = |&at: &usize| {
            let ids = self
                .reader
                .sample()
                .filter(|row| locus(row.cell(at)).is_some_and(|id| is_wanted(id, row)));
            2 * ids.count() > self.reader.sample().len()
        };
        self.offer(Role::Place, (0..self.width()).find(holds_ids));
    }

    pub fn column(&self, role: Role) -> Option<usize> {
        self.roles.iter().find(|&&(own, _)| own == role)?.1
    }

    pub fn has(&self, role: Role) -> bool {
        self.column(role).is_some()
    }

    /// A row's cell in a role. It is empty if no column has that.
    pub fn cell<'r>(&self, row: &'r Row, role: Role) -> &'r str {
        self.column(role).map_or("", |at| row.cell(at))
    }

    /// A column's name, which may be empty.
    pub fn name_of(&self, column: usize) -> &str {
        self.names.get(column).map_or("", String::as_str)
    }

    /// How messages call a column.
    pub fn title(&self, column: usize) -> String {
        match self.name_of(column) {
            name if name.is_empty() || !self.has_header => {
                format!("column {}", column + 1)
            }
            name => quote(name.split(" (").next().unwrap_or(name)),
        }
    }

    fn list(&self) -> String {
        const SHOWN: usize = 12;
        let width = self.width();
        if !self.has_header {
            return format!("{width} column{} and no header", if width == 1 { "" } else { "s" });
        }
        let titles = Vec::from_iter((0..width.min(SHOWN)).map(|column| self.title(column)));
        titles.join(", ") + if width > SHOWN { " and more" } else { "" }
    }

    /// The error for a table in which these roles have no columns. `formats` may be given instead.
    pub fn lacking(&self, roles: &[Role], formats: &str) -> Error {
        let roles = Vec::from_iter(roles.iter().filter(|&&role| !self.has(role)));
        let example = roles.iter().map(|role| format!("{role}=COLUMN"));
        let message = format!(
            "no column is known for these roles: {}. The table has {}; give {formats}, or name the columns \
             with {}",
            Vec::from_iter(roles.iter().map(ToString::to_string)).join(", "),
            self.list(),
            COLUMN.to(Vec::from_iter(example).join(",")),
        );
        let first = self.reader.header().or(self.reader.sample().next());
        Error::at_line(&self.name, first.map_or(1, Row::line), message)
    }

    /// A row's place, from its id or its columns, with the numbers as they are written.
    pub fn locus<'r>(&self, row: &'r Row) -> Result<Locus<'r>, String> {
        if let Some(id) = self.column(Role::Place).map(|at| row.cell(at)) {
            let advice = "write it as the others are, such as `chr1:101-200` or `chr1:101:A:G`";
            return locus(id).ok_or_else(|| format!("{} tells no place; {advice}", quote(id)));
        }
        let number = |role: Role| match self.cell(row, role) {
            "" => Err(format!("the {role} is missing; add it, or begin the line with `#`")),
            cell => position(cell).ok_or_else(|| {
                let advice = "write all its digits, or begin the line with `#`";
                format!("the {role} {} is not a whole number from 0; {advice}", quote(cell))
            }),
        };
        let start = number(if self.has(Role::Start) { Role::Start } else { Role::Position })?;
        let end = self.has(Role::End).then(|| number(Role::End)).transpose()?;
        let chromosome = self.cell(row, Role::Chromosome);
        if chromosome.is_empty() {
            return Err("the chromosome is missing; add it, or begin the line with `#`".into());
        } else if chromosome.contains(char::is_whitespace) {
            return Err(format!("the chromosome {} is not one word", quote(chromosome)));
        }
        Ok(Locus { chromosome, start, end, is_reverse: false, alleles: None })
    }

    /// 0 or 1, if the first rows all span the bases that `length` says when they are counted so.
    pub fn first_base_by(&self, length: &dyn Fn(&Row) -> Option<usize>) -> Option<usize> {
        let mut bases = self.reader.sample().filter_map(|row| {
            let Locus { start, end, .. } = self.locus(row).ok()?;
            Some((start + length(row)?).wrapping_sub(end?))
        });
        let first = bases.next().filter(|&base| base <= 1)?;
        bases.all(|base| base == first).then_some(first)
    }

    /// Settles the number of the first base: as the user says, or else as `found`, with its reason.
    pub fn count_from(&mut self, columns: &Columns, found: (usize, String)) {
        self.first_base = columns.first_base.map_or(found, |given| (given, " as given".into()));
    }

    /// What stands for the reason where nothing shows how a table counts.
    pub fn assumed(first_base: usize) -> (usize, String) {
        (first_base, format!(" (if not, give {})", COUNT_FROM.to(1 - first_base)))
    }

    pub fn first_base(&self) -> usize {
        self.first_base.0
    }

    /// How the table is read, for the log.
    pub fn describe(&self) -> String {
        let mut roles =
            Vec::from_iter(self.roles.iter().filter_map(|&(role, at)| Some((at?, role))));
        roles.sort_by_key(|&(column, _)| column);
        let roles = roles.chunk_by(|a, b| a.0 == b.0).map(|same| {
            let roles = Vec::from_iter(same.iter().map(|(_, role)| role.to_string()));
            format!("{} = {}", self.title(same[0].0), roles.join(" and "))
        });
        let format = self.format.map_or("a table", |(format, _)| format);
        let (name, (first, why)) = (&self.name, &self.first_base);
        let roles = Vec::from_iter(roles).join(", ").replace(", column ", ", ");
        let sheet = self.reader.sheets().map_or(String::new(), |sheet| format!(", {sheet}"));
        format!("{name}{sheet}: {format}, counted from {first}{why}; {roles}")
    }
}

/// Whether the rows have positions where a header says. HOMER's `pos2bed.pl` keeps the header of its
/// input as a comment, above columns in another order.
fn is_borne_out(header: &Row, rows: &[&Row]) -> bool {
    let column = |role: Role| {
        role.names().find_map(|name| header.cells().position(|own| is_named(own, name)))
    };
    let (Some(start), Some(end)) = (column(Role::Start), column(Role::End)) else {
        return true;
    };
    let has_range = |row: &Row| Some(position(row.cell(start))? <= position(row.cell(end))? + 1);
    2 * rows.iter().filter(|row| has_range(row) == Some(true)).count() >= rows.len()
}
