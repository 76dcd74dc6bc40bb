//! Traces as CSV.

use mercer_cache::{Trace, TraceReader, TraceWriter};
use proptest::prelude::*;

use crate::traces::*;

const TEXT: &str = "\
event,problem,row,length,bytes,state,violation
start,,,270,,shrinking,
clear,0,,270,4,,
request,0,17,270,,zero,1
hint,0,17,,,shrunk,-1
shorten,0,,180,,,
request,1,5,180,,free,0.625
end,,,,,,
";

fn read(text: &str) -> Result<Vec<Trace>, String> {
    TraceReader::new(text.as_bytes()).collect::<Result<_, _>>().map_err(|error| error.to_string())
}

fn write(traces: &[Trace]) -> String {
    let mut text = Vec::new();
    let mut writer = TraceWriter::new(&mut text).unwrap();
    traces.iter().for_each(|trace| writer.write(trace).unwrap());
    drop(writer);
    String::from_utf8(text).unwrap()
}

proptest! {
    #![proptest_config(config(50))]

    #[test]
    fn traces_come_back_as_they_were(traces in prop::collection::vec(trace(40, 200), 1..3)) {
        prop_assert_eq!(read(&write(&traces)).unwrap(), traces);
    }
}

#[test]
fn the_text_may_be_saved_in_other_ways() {
    for text in [
        TEXT.to_owned(),
        TEXT.replace('\n', "\r\n"),
        TEXT.replace('\n', "\n\n,,,,,,\n"),
        TEXT.replace(',', " , ").to_uppercase(),
        format!("\u{feff}{}", TEXT.trim_end().replace("zero", "\"zero\"")),
    ] {
        assert_eq!(write(&read(&text).unwrap()), TEXT);
    }
}

#[test]
fn damage_is_named_with_its_line() {
    for (old, new, message) in [
        (TEXT, "", "line 1: a trace begins with the header"),
        (",", ";", "line 1: a trace begins with the header"),
        ("start", "begin", "line 2: the column `event` must be `start`, not `begin`"),
        (",,,270", ",,,99999999999", "line 2: a trace may have 10000000 samples"),
        ("270,4", "270,3", "line 3: an entry takes 4 or 8 bytes, not 3"),
        ("clear,0,,270,4,,\n", "\n\n", "line 5: row 17 is requested before a `clear`"),
        ("17,270", "270,270", "line 4: row 270 is out of range for 270 samples"),
        ("17,270", "-1,270", "line 4: the column `row` must be a whole number"),
        ("zero", "upper", "line 4: the column `state` must be one of free, zero"),
        ("zero", "shrunk", "line 4: row 17 is requested, but is shrunk"),
        (",,180", ",,280", "line 6: rows of 270 entries cannot be shortened to 280"),
        ("5,180", "5,270", "line 7: the column `length` must be 180"),
        ("0.625", "NaN", "line 7: the column `violation` must be from -1 to 1, not `NaN`"),
        (",,free,0.625", "", "line 7: the column `state` must be one of"),
        ("end,,,,,,\n", "", "line 7: the run has no `end`"),
    ] {
        for text in [TEXT.replace(old, new), TEXT.replace(old, new).replace('\n', "\r\n")] {
            let error = read(&text).unwrap_err();
            assert!(error.starts_with(message), "{error}");
        }
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    for end in 0..TEXT.rfind("end").unwrap() + 3 {
        assert!(read(&TEXT[..end]).is_err(), "{end}");
    }
}
