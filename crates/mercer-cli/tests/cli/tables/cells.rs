//! Cells, columns and rows as spreadsheets have them.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_close};

/// From 300 to 4,290, in no order.
fn amount(row: usize) -> usize {
    300 + row * 17 % 40 * 100 + row % 10 * 10
}

fn grouped(amount: usize, mark: char) -> String {
    match amount / 1000 {
        0 => amount.to_string(),
        thousands => format!("{thousands}{mark}{:03}", amount % 1000),
    }
}

/// Forty rows, in which the first column is written by `cell` and tells the class.
fn table(name: &str, cell: impl Fn(usize) -> String) -> String {
    let class = |row| if amount(row) > 2000 { "high" } else { "low" };
    let row = |row| format!("\"{}\",{}.5,{}\n", cell(row), row % 7, class(row));
    format!("{name},noise,label\n{}", (0..40).map(row).collect::<String>())
}

fn german(table: &str) -> String {
    table.replace("\",", "\";").replace(".5,", ",5;").replacen(",noise,", ";noise;", 1)
}

#[track_caller]
fn scores(sandbox: &Sandbox, table: &str, options: &str) -> Vec<f64> {
    sandbox.write("t", table);
    let run = sandbox.ok(&format!("train t {options} --tolerance 1e-7 -q -o m"));
    assert_eq!(run.log, "", "{table}");
    sandbox.ok("predict m t").numbers("score")
}

#[test]
fn amounts_and_percentages_are_numbers() {
    let sandbox = Sandbox::new();
    let expected = scores(&sandbox, &table("a", |row| amount(row).to_string()), "");
    let with = |form: &dyn Fn(usize) -> String| table("a", |row| form(amount(row)));
    for form in [
        with(&|x| grouped(x, ',')),
        with(&|x| format!("${}", grouped(x, ','))),
        with(&|x| format!("CHF {}.00", grouped(x, '’'))),
        with(&|x| {
            if x < 2000 {
                format!("(£{})", grouped(2000 - x, ','))
            } else {
                format!("£{}", grouped(x - 2000, ','))
            }
        }),
        with(&|x| format!("{}%", x as f64 / 100.0)),
        german(&with(&|x| grouped(x, '.'))),
        german(&with(&|x| format!("{},00 €", grouped(x, '\u{a0}')))),
    ] {
        assert_close(&scores(&sandbox, &form, ""), &expected, 1e-5);
        // One row alone does not show what its commas and points mean, but the model knows.
        let lines = Vec::from_iter(form.lines());
        sandbox.write(
            "one",
            format!("{}\n{}\n", lines[0], lines[2].replace(".5,", ",").replace(",5;", ";")),
        );
        sandbox
            .write("two", form.replacen(lines[2], sandbox.text("one").lines().last().unwrap(), 1));
        let [one, two] =
            ["one", "two"].map(|name| sandbox.ok(&format!("predict m {name}")).numbers("score"));
        assert_close(&one, &two[1..2], 1e-9);
    }
}

#[test]
fn dates_are_days() {
    let sandbox = Sandbox::new();
    // The first rows' days could all be months.
    let day = |row: usize| if row < 30 { 1 + row * 5 % 12 } else { row - 10 };
    let expected = scores(&sandbox, &table("a", |row| (day(row) + 31 * (row % 2)).to_string()), "");
    let with =
        |form: &dyn Fn(usize, usize) -> String| table("a", |row| form(day(row), 1 + row % 2));
    for form in [
        with(&|d, m| format!("2024-{m:02}-{d:02}")),
        with(&|d, m| format!("2024-{m:02}-{d:02}T0{m}:00:00+0{m}:00")),
        with(&|d, m| format!("2024-{m:02}-{d:02} 10:48:00")).replace('"', ""),
        with(&|d, m| format!("{m}/{d}/2024 1:30 PM")),
        with(&|d, m| format!("{d} {} 2024", ["Jan", "February"][m - 1])),
        with(&|d, m| format!("{m}/{d}/24")),
        with(&|d, m| format!("{d}-{}-24", ["Jan", "Feb"][m - 1])),
        with(&|d, m| format!("Mon, {d} {} 2024", ["Jan", "Feb"][m - 1])),
        with(&|d, m| format!("{d:02}.{m:02}.2024")),
    ] {
        assert_close(&scores(&sandbox, &form, ""), &expected, 1e-5);
    }
    sandbox.write("one", "a,noise\n06.02.2024,1.5\n");
    assert_close(&sandbox.ok("predict m one").numbers("score"), &expected[1..2], 1e-5);

    let early = "01/02/2024,0\n02/01/2024,1\n".repeat(300);
    sandbox.write("t", format!("day,label\n{early}"));
    sandbox.fails(
        1,
        "train t -o n",
        &["t, line 2", "`01/02/2024` could have the day or the month first"],
    );
    sandbox.append("t", "01/31/2024,1\n");
    let rows = sandbox.ok("features t --kernel linear --scale none").out;
    assert!(rows.starts_with("0 1:19724\n1 1:19754\n"), "{rows}");
    sandbox.append("t", "31/01/2024,1\n");
    sandbox.fails(1, "train t -o n", &["t, line 603", "has the day first"]);
}

#[test]
fn what_the_other_cells_do_not_settle_is_refused() {
    let sandbox = Sandbox::new();
    for (cells, words) in [
        (["1,234", "2,345"], "`1,234` could be 1.234 or 1234"),
        (["2.5", "1,125"], "`1,125` could be"),
        (["$5", "€7"], "`€7` is not in `$`"),
        (["12/31/24", "12/31/54"], "`12/31/54` could be of either century"),
        (["5%", "7"], "`7` lacks the `%`"),
    ] {
        sandbox.write("t", format!("a\tlabel\n{}\tx\n{}\ty\n", cells[0], cells[1]));
        sandbox.fails(1, "train t -o n", &[words]);
    }
}

#[test]
fn a_target_may_be_an_amount_or_an_error() {
    let sandbox = Sandbox::new();
    let row = |n: usize| format!("{},\"${}\"\n", n * 7 % 12, grouped(500 * (n * 7 % 12), ','));
    sandbox.write("t", format!("size,price\n{}3,#VALUE!\n", (0..12).map(row).collect::<String>()));
    let options = "--label-column price --task svr --kernel linear -C 1e5 --epsilon 0";
    sandbox.ok(&format!("train t {options} -o m")).says(&["1 of the 13 records has no label"]);
    assert_close(&sandbox.pipe("predict m -", b"size\n20\n").numbers("value"), &[10_000.0], 1.0);
}

#[test]
fn a_spreadsheets_error_is_a_missing_value() {
    let sandbox = Sandbox::new();
    let with = |mark: &str| {
        table("a", |row| if row % 9 == 0 { mark.into() } else { amount(row).to_string() })
    };
    let expected = scores(&sandbox, &with(""), "");
    for error in ["#DIV/0!", "#NAME?", "#WERT!", "#NV", "Err:502"] {
        assert_eq!(scores(&sandbox, &with(error).replace('"', ""), ""), expected, "{error}");
    }
    sandbox.ok("train t -o m").says(&["5 missing values: `a` (5)"]);
}

#[test]
fn counters_and_ids_are_left_out_but_measurements_stay() {
    let sandbox = Sandbox::new();
    let features = |name: &str, cell: fn(usize) -> usize, options: &str| {
        sandbox.write("t", table(name, |row| cell(row).to_string()));
        let run = sandbox.ok(&format!("train t {options} -o m"));
        sandbox.ok("predict m t");
        (run.log.contains(&format!("numeric: `{name}`, `noise`")), run)
    };
    type Cell = fn(usize) -> usize;
    let left_out: [(&str, Cell); 10] = [
        ("n", |row| 1001 + row + row / 9),
        ("down", |row| 500 - row),
        ("shuffled", |row| 1 + row * 17 % 40),
        ("well_number", |row| 100 + row * row),
        ("row", |row| row + 1),
        ("X", |row| row),
        ("lfd", |row| row + 90_001),
        ("PassengerId", |row| 900 - row * row / 2),
        ("patient", |row| 100 + row / 2 * 3),
        ("sample_id", |row| row * 17 % 40),
    ];
    for (name, cell) in left_out {
        let (is_feature, run) = features(name, cell, "");
        assert!(!is_feature, "{}", run.log);
        run.says(&[&format!("--keep-column {name} "), "numeric: `noise`"]);
        assert!(features(name, cell, &format!("--keep-column {name}")).0, "{name}");
    }
    assert!(features("id", |row| row, "--keep-column id").0);
    let measured: [(&str, Cell); 6] = [
        ("cell_number", |row| 1000 + row * 500),
        ("Jahr", |row| 1980 + row),
        ("dose_mg", |row| row + 1),
        ("income", |row| 9000 + row * row),
        ("lipid", |row| row * 3),
        ("store_id", |row| row / 10),
    ];
    for (name, cell) in measured {
        assert!(features(name, cell, "").0, "{name}");
    }
    let steps = (0..30).map(|row| format!("{row},{},{}\n", row * 7 % 5, row * row));
    sandbox.write("t", format!("humidity,noise,y\n{}", steps.collect::<String>()));
    sandbox.ok("train t --label-column y --task svr -o m").says(&["numeric: `humidity`, `noise`"]);
}

#[test]
fn rows_of_totals_are_left_out_unless_they_are_kept() {
    let sandbox = Sandbox::new();
    let values = |n: usize| [10 + n * 7 % 13, 1 + n % 4, 30 + n * 5 % 11];
    let line = |name: &str, [a, b, c]: [usize; 3]| format!("{name},{a},{b},{c}\n");
    let rows = |all: std::ops::Range<usize>| {
        all.map(|n| line(&(2001 + n % 3).to_string(), values(n))).collect::<String>()
    };
    let sum = |name, all: std::ops::Range<usize>| {
        line(name, [0, 1, 2].map(|at| all.clone().map(|n| values(n)[at]).sum()))
    };
    let options = "--label-column sales --task svr";
    let header = "year,visits,staff,sales\n";
    sandbox.write("t", [header, &rows(0..20)].concat());
    let objective = sandbox.objective(&format!("t {options}"));
    let (report, values) =
        (sandbox.ok("eval m t --json").json(), sandbox.ok("predict m t").numbers("value"));
    for body in [
        [
            rows(0..6),
            sum("Subtotal", 0..6),
            rows(6..20),
            sum("Subtotal", 6..20),
            sum("Grand total", 0..20),
        ]
        .concat(),
        rows(0..20) + &sum("Total", 0..20) + "Average,16,2.5,35\n",
        rows(0..20) + "Average,15.4,2.5,35\n" + &sum("Total", 0..20),
        sum("Total", 0..20) + &rows(0..20),
        rows(0..20) + &sum("Total", 0..23),
        rows(0..20) + &sum("", 0..20),
    ] {
        sandbox.write("t", [header, &body].concat());
        assert_eq!(sandbox.objective(&format!("t {options}")), objective);
        assert_eq!(sandbox.ok("eval m t --json").says(&["--keep-totals"]).json(), report);
        assert_eq!(sandbox.ok("predict m t").numbers("value"), values);
    }
    assert_eq!(sandbox.train(&format!("t {options} --keep-totals"))["records"], 21);

    // The last of a doubling series is the sum of the others, and no total.
    let doses = (0..14).map(|n: u32| format!("{},{}\n", 1 << n.saturating_sub(1), n % 2));
    sandbox.write("t", format!("dose,label\n{}", doses.collect::<String>()));
    assert_eq!(sandbox.train("t")["records"], 14);
}

#[test]
fn a_key_that_first_appears_late_is_used() {
    let sandbox = Sandbox::new();
    let lines = |early: serde_json::Value| {
        let record = |n: usize| {
            let mut record = if n < 120 { early.clone() } else { json!({"z": n % 2 * 10 + n % 3}) };
            if n >= 150 {
                record["hue"] = ["red", "blue"][n / 2 % 2].into();
            }
            (record["x"], record["label"]) = ((n % 7).into(), (n % 2).into());
            record.to_string() + "\n"
        };
        (0..200).map(record).collect::<String>()
    };
    sandbox.write("early", lines(json!({"z": null, "hue": null})));
    sandbox.write("late", lines(json!({})));
    let (objective, expected) =
        (sandbox.objective("early"), sandbox.ok("predict m early").numbers("score"));
    assert_eq!(sandbox.ok("predict m late").numbers("score"), expected);
    assert_close(&[sandbox.objective("late")], &[objective], 1e-5);
    assert_close(&sandbox.ok("predict m late").numbers("score"), &expected, 1e-4);
    assert_close(&[sandbox.objective("late late")], &[sandbox.objective("early early")], 1e-5);
    sandbox.ok("train late --ignore-column z -o n").says(&["numeric: `x`\n", "`hue` (2)"]);
}

#[test]
fn a_category_has_one_spelling_but_its_case_counts() {
    let sandbox = Sandbox::new();
    let cell = |row: usize| ["True", "true", "café", "cafe\u{301}", "AA", "Aa"][row % 6].into();
    sandbox.write("t", table("a", cell));
    sandbox.ok("train t -o m").says(&["`a` (4)"]);
}
