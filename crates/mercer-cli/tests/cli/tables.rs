//! Tables of numbers and categories, and scaling.

mod cells;

use crate::sandbox::{Sandbox, assert_close};

const PENGUINS: &str = include_str!("../../../../data/penguins.csv");
const TRAIN: &str = "t.csv --label-column species";

/// The header, and the Adelie and Chinstrap penguins.
fn rows() -> Vec<Vec<&'static str>> {
    let lines = PENGUINS.lines().filter(|line| !line.starts_with("Gentoo"));
    lines.map(|line| line.split(',').collect()).collect()
}

/// The table, with each row made anew from its number and its cells.
fn table(row: impl Fn(usize, &[&str]) -> String) -> String {
    rows().iter().enumerate().map(|(number, cells)| row(number, cells) + "\n").collect()
}

/// The table with one more column.
fn with_column(name: &str, cell: impl Fn(usize) -> String) -> String {
    table(|n, cells| format!("{},{}", cells.join(","), if n == 0 { name.into() } else { cell(n) }))
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table(|_, cells| cells.join(",")));
    sandbox
}

fn scores(sandbox: &Sandbox, file: &str) -> Vec<f64> {
    sandbox.ok(&format!("predict m {file}")).numbers("score")
}

/// From scikit-learn's `SimpleImputer`, scaler and `SVC`, with 0 or 1 for each category.
#[test]
fn scores_are_those_of_scikit_learn() {
    let sandbox = sandbox();
    for (flag, expected) in [
        ("", [-1.550057, -1.054332, 1.825954]),
        ("--scale minmax", [-1.27424, -1.0, 1.530595]),
        ("--scale max", [-1.28962, -1.115674, 1.096183]),
    ] {
        sandbox.ok(&format!("train {TRAIN} {flag} --tolerance 1e-7 -o m")).says(&[
            "`species` is the label",
            "numeric: `bill_length_mm`,",
            "one-hot: `island` (3), `sex` (2)",
            "10 missing values",
        ]);
        let found = scores(&sandbox, "t.csv");
        assert_close(&[found[0], found[3], found[219]], &expected, 1e-4);
    }
}

#[test]
fn every_form_of_a_table_gives_the_same_model() {
    let sandbox = sandbox();
    let (objective, expected) = (sandbox.objective(TRAIN), scores(&sandbox, "t.csv"));
    let index = |n: usize| if n == 0 { String::new() } else { n.to_string() };
    let quoted = |cells: &[&str]| Vec::from_iter(cells.iter().map(|cell| format!("{cell:?}")));
    let header = rows().remove(0);
    let json = |_, cells: &[&str]| {
        let pairs = header.iter().zip(cells).filter(|(_, cell)| **cell != "NA");
        let value = |cell: &str| cell.parse().map_or(format!("{cell:?}"), |x: f64| x.to_string());
        let pairs = pairs.map(|(key, cell)| format!("{key:?}: {}", value(cell)));
        format!("{{{}}}", Vec::from_iter(pairs).join(", "))
    };
    let headless = |text: String| text.split_once('\n').unwrap().1.to_owned();
    let forms = [
        (table(|_, cells| cells.join(";").replace('.', ",")), "species"),
        (table(|_, cells| cells.join("\t").replace('.', ",").replace("NA", "")), "SPECIES"),
        (
            format!("Palmer, 2009\n\n{}", table(|_, cells| cells.join(",").replace("NA", "?"))),
            "species",
        ),
        (
            table(|n, cells| format!("{},{}", index(n), cells.join(",").replace("NA", "."))),
            "species",
        ),
        (table(|n, cells| format!("{} {}", index(n), quoted(cells).join(" "))), "species"),
        (with_column("name", |n| format!("bird {n}")), "species"),
        (headless(table(|_, cells| cells.join(","))), "1"),
        (headless(table(json)), "species"),
    ];
    for (text, label) in forms {
        sandbox.write("form", &text);
        let found = sandbox.objective(&format!("form --label-column {label}"));
        assert_close(&[found], &[objective], 1e-5);
        assert_close(&scores(&sandbox, "form"), &expected, 1e-4);
        assert_close(&scores(&sandbox, "t.csv"), &expected, 1e-4);
        assert_eq!(sandbox.ok("eval m form --json").json()["records"], 220, "{text}");
    }
}

#[test]
fn several_files_are_one_table() {
    let sandbox = sandbox();
    let objective = sandbox.objective(TRAIN);
    let part = |species: &str, order: [usize; 7]| {
        let row = |cells: &[&str]| order.map(|at| cells[at]).join(",");
        table(|n, cells| if n == 0 || cells[0] == species { row(cells) } else { String::new() })
    };
    sandbox.write("a.csv", part("Adelie", [1, 2, 3, 4, 5, 6, 7]));
    sandbox.write("c.csv", part("Chinstrap", [7, 6, 5, 4, 3, 2, 1]));
    assert_close(&[sandbox.objective("a.csv c.csv")], &[objective], 1e-5);
    sandbox.fails(1, "train a.csv t.csv -o n", &["t.csv", "only one has `species`"]);
}

#[test]
fn new_rows_are_matched_by_name() {
    let sandbox = sandbox();
    sandbox.train(TRAIN);
    let expected = scores(&sandbox, "t.csv");
    let reversed = |cells: &[&str]| Vec::from_iter(cells[1..].iter().rev().copied()).join(",");
    sandbox.write(
        "new",
        table(|n, cells| format!("x{n},{}", reversed(cells))).replace("year", "Year"),
    );
    assert_eq!(scores(&sandbox, "new"), expected);
    sandbox
        .write("new", table(|n, cells| if n == 0 { String::new() } else { cells[1..].join(",") }));
    assert_eq!(scores(&sandbox, "new"), expected);

    sandbox.write("new", table(|_, cells| cells[..6].join(",")));
    sandbox.fails(1, "predict m new", &["new has no column `sex`, `year`"]);
    let header = rows()[0].join(",");
    sandbox.write(
        "new",
        format!("{header}\n,Ross,40,18,190,3700,male,2008\n,,40,18,190,3700,male,2008"),
    );
    let run = sandbox.ok("predict m new");
    run.says(&["`island` has the category `Ross`", "new, line 2", "missing category"]);
    assert_eq!(run.numbers("score")[0], run.numbers("score")[1]);
    sandbox.write("new", format!("{header}\n,Dream,long,18,190,3700,male,2008\n"));
    sandbox.fails(1, "predict m new", &["new, line 2", "`bill_length_mm` holds numbers", "`long`"]);
    sandbox.fails(1, "predict m data/heart_scale", &["trained on a table"]);
}

#[test]
fn a_stray_word_does_not_make_numbers_categories() {
    let sandbox = Sandbox::new();
    // In the last case, the word is the only cell of its column among the first 500 rows.
    for (stray, first) in [(2, 0), (700, 0), (3, 600)] {
        let cell = |n: usize| match n {
            _ if n == stray => "n.d.".into(),
            _ if n < first => String::new(),
            _ => (n % 4).to_string(),
        };
        let rows = (2..800).map(|n| format!("{},{},{}\n", n % 2, n % 7, cell(n)));
        sandbox.write("t", format!("label,a,b\n{}", rows.collect::<String>()));
        let place = format!("t, line {stray}:");
        sandbox.fails(1, "train t -o n", &[&place, "`b` holds numbers", "`n.d.`"]);
    }
    sandbox.ok("train t --categorical-column b -o m").says(&["`b` (5)"]);
    sandbox.ok("train t --ignore-column b -o m").says(&["not used: `b`"]);
}

#[test]
fn doubtful_columns_are_named() {
    let sandbox = sandbox();
    let train = |name, cell: &dyn Fn(usize) -> String, flags: &str| {
        sandbox.write("u", with_column(name, cell));
        sandbox.ok(&format!("train u --label-column species {flags} -o m"))
    };
    train("ring", &|n| format!("R{n}"), "").says(&[
        "`ring` is not used",
        "every row",
        "10, from 7",
    ]);
    train("ring", &|n| format!("R{n}"), "--id-column ring").says(&["`ring` is the id"]);
    assert_eq!(sandbox.ok("predict m u").column("id")[1], "R2");
    train("eggs", &|n| ["1", "2", "more"][n % 3].into(), "").says(&["`eggs` (3)", "`more`"]);
    train("comment", &|n| if n < 3 { "not seen again" } else { "" }.into(), "").says(&["numeric"]);
    sandbox.fails(2, "train t.csv -o n", &["--label-column"]);
    sandbox.fails(2, &format!("train {TRAIN} --ignore-column wing -o n"), &["no column `wing`"]);
    sandbox.fails(2, "train pos.fa neg.fa --scale max -o n", &["--scale does not apply"]);
}

#[test]
fn each_fold_is_fitted_to_its_own_rows() {
    let sandbox = sandbox();
    // Only the second fold has the island Torgersen, and only the first the year 2007.
    let is_first = |cells: &[&str]| cells[7] == "2007" && cells[1] != "Torgersen";
    let part =
        |first| table(|n, c| if n == 0 || is_first(c) == first { c.join(",") } else { "".into() });
    sandbox.write("first", part(true));
    sandbox.write("second", part(false));
    sandbox.write(
        "folds",
        table(|n, cells| if n == 0 { "fold".into() } else { is_first(cells).to_string() }),
    );
    for flags in ["", "--scale minmax --kernel linear", "--scale none --kernel rbf:gamma=1e-5"] {
        let flags = format!("--label-column species --tolerance 1e-7 {flags}");
        sandbox.ok(&format!("cv t.csv {flags} --folds folds --predictions held"));
        let held =
            crate::sandbox::Run { code: None, out: sandbox.text("held"), log: String::new() };
        sandbox.train(&format!("first {flags}"));
        let found =
            held.numbers("score").into_iter().zip(rows().split_off(1)).filter(|x| !is_first(&x.1));
        assert_close(&Vec::from_iter(found.map(|x| x.0)), &scores(&sandbox, "second"), 1e-4);
    }
}

#[test]
fn weights_are_in_the_columns_own_units() {
    let sandbox = sandbox();
    sandbox.train(&format!("{TRAIN} --kernel linear"));
    let run = sandbox.ok("weights m --class Chinstrap");
    let weight = |name: &str| {
        let at = run.column("term").iter().position(|&own| own == name);
        at.map_or(0.0, |at| run.numbers("weight")[at])
    };
    let intercept: f64 = run.log.split_whitespace().last().unwrap().parse().unwrap();
    let term = |(name, cell): (&&str, &&str)| match cell.parse::<f64>() {
        Ok(value) => weight(name) * value,
        Err(_) => weight(&format!("{name}={cell}")),
    };
    let (rows, scores) = (rows(), scores(&sandbox, "t.csv"));
    let by_hand = [1, 220].map(|n| intercept + rows[0].iter().zip(&rows[n]).map(term).sum::<f64>());
    assert_close(&by_hand, &[scores[0], scores[219]], 1e-3);
    assert!(sandbox.ok("explain m t.csv").column("term").contains(&"bill_length_mm"));
}

#[test]
fn features_and_matrices_are_those_of_the_coded_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("t", "kind,size,colour\na,1,red\nb,5,blue\na,NA,red\nb,9,blue\n");
    sandbox.write("new", "colour,size\nblue,3\n");
    let flags = "--label-column kind --kernel linear --scale minmax";
    let run = sandbox.ok(&format!("features t {flags} --names names"));
    assert_eq!(run.out, "-1 3:1\n1 1:0.5 2:1\n-1 1:0.5 3:1\n1 1:1 2:1\n");
    assert_eq!(sandbox.text("names"), "column\tname\n1\tsize\n2\tcolour=blue\n3\tcolour=red\n");
    assert_eq!(
        sandbox.ok(&format!("gram new --against t {flags}")).matrix(),
        [[0.0, 1.125, 0.125, 1.25]]
    );
    sandbox.write("two", "label,length,mass\na,1,700\nb,5,100\na,2,900\nb,9,300\n");
    sandbox.train("two");
    sandbox.ok("report m two -o page.html");
    assert!(sandbox.text("page.html").contains(">mass<"));
}

#[test]
fn sparse_rows_are_scaled_as_a_table_is_unless_they_would_fill_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("sparse", "0 1:2\n1 2:40 3:1\n0 1:3 3:1\n1 2:10\n");
    sandbox.write("t", "label,a,b,c\n0,2,0,0\n1,0,40,1\n0,3,0,1\n1,0,10,0\n");
    for scale in ["standard", "minmax", "max", "none"] {
        let flags = format!("--scale {scale} --kernel poly:coef0=1");
        let (objective, expected) =
            (sandbox.objective(&format!("t {flags}")), scores(&sandbox, "t"));
        assert_close(&[sandbox.objective(&format!("sparse {flags}"))], &[objective], 1e-6);
        assert_close(&scores(&sandbox, "sparse"), &expected, 1e-5);
    }
    let rows = (0..5000).map(|n| format!("{} 1:{} {}:1\n", n % 2, 10 + n % 2, n + 2));
    sandbox.write("wide", rows.collect::<String>());
    let run = sandbox.ok("features wide --kernel linear --scale standard");
    run.says(&["5000 are divided but not shifted"]);
    assert!(run.out.starts_with("0 1:-1 2:70.7") && run.out.matches(':').count() == 10_000);
}

#[test]
fn a_column_of_numbers_is_a_target_in_any_dialect() {
    let sandbox = Sandbox::new();
    // The price is 0.5 × size + 2, and 1.25 more if the colour is red.
    let row = |n: usize| {
        let (size, is_red) = (n as f64 * 1.5, n.is_multiple_of(3));
        let price = 0.5 * size + 2.0 + if is_red { 1.25 } else { 0.0 };
        format!("{size};{};{price}\n", if is_red { "red" } else { "blue" })
    };
    let text = format!("size;colour;price\n{}", (0..12).map(row).collect::<String>());
    sandbox.write("new", "colour,size\nred,100\n");
    for text in [text.replace(';', ","), text.replace('.', ",")] {
        sandbox.write("t", text);
        sandbox.train(
            "t --label-column price --task svr --kernel linear -C 100 --epsilon 0 --tolerance 1e-8",
        );
        assert_close(&sandbox.ok("predict m new").numbers("value"), &[53.25], 1e-3);
        assert!(sandbox.ok("eval m t --json").json()["rmse"].as_f64().unwrap() < 1e-4);
        let run = sandbox.ok("weights m --class higher");
        let size = run.column("term").iter().position(|&term| term == "size").unwrap();
        assert_close(&[run.numbers("weight")[size]], &[0.5], 1e-4);
    }
}

#[test]
fn one_class_needs_no_labels() {
    let sandbox = Sandbox::new();
    sandbox.write("t", table(|_, cells| cells[1..].join(",")));
    sandbox.ok("train t --task one-class --nu 0.1 -o m").says(&["7 columns of features"]);
    let header = rows()[0][1..].join(",");
    sandbox.write(
        "new",
        format!("{header}\nDream,41,18,192,3800,male,2008\nDream,41,18,192,9000,male,2008\n"),
    );
    assert_eq!(sandbox.ok("predict m new").column("label"), ["inlier", "outlier"]);
}

#[test]
fn two_rows_far_from_the_origin_are_parted() {
    let sandbox = Sandbox::new();
    sandbox.write("t", "a,b,label\n1,99999,0\n2,99999,1\n");
    sandbox.ok("train t --kernel poly:degree=2,coef0=1 -o m");
    assert_eq!(sandbox.ok("predict m t").column("label"), ["0", "1"]);
    sandbox
        .ok("train t --kernel poly:degree=2,gamma=1 --scale none -o m")
        .says(&["warning: `b` has the value 99999", "--scale standard"]);
}

/// The margin is hard at this C, so the optimum has every row on or beyond it, and no duality gap.
#[test]
fn unscaled_columns_and_a_large_c_give_the_optimum() {
    let sandbox = sandbox();
    let model = sandbox.train(&format!("{TRAIN} --kernel linear --scale none -C 100000"));
    assert_eq!(model["converged"], true);
    let sides =
        rows().split_off(1).into_iter().map(|row| if row[0] == "Adelie" { -1.0 } else { 1.0 });
    let margins =
        scores(&sandbox, "t.csv").into_iter().zip(sides).map(|(score, side)| score * side);
    assert_close(&[margins.fold(f64::INFINITY, f64::min)], &[1.0], 2e-3);
    let weights = sandbox.ok("weights m --class Chinstrap").numbers("weight");
    let primal = weights.iter().map(|w| w * w / 2.0).sum::<f64>();
    assert_close(&[model["objective"].as_f64().unwrap().abs() / primal], &[1.0], 5e-3);
}

#[test]
fn two_hundred_thousand_rows_train_in_a_small_cache() {
    let sandbox = Sandbox::new();
    let row = |n: usize| format!("{},{},{}\n", n % 2, n % 2 * 1000 + n % 251, n % 241);
    sandbox.write("t", format!("label,a,b\n{}", (0..200_000).map(row).collect::<String>()));
    sandbox.write("new", "a,b\n100,100\n1100,100\n");
    let model = sandbox.train("t --kernel rbf:gamma=0.05 --cache-size 32MB");
    assert_eq!((&model["records"], &model["converged"]), (&200_000.into(), &true.into()));
    assert_eq!(sandbox.ok("predict m new").column("label"), ["0", "1"]);
}

#[test]
fn formatted_numbers_are_not_silently_misread() {
    let sandbox = sandbox();
    sandbox.write("t.csv", with_column("share", |n| format!("{} kg", n % 30)));
    sandbox.ok(&format!("train {TRAIN} -q -o m")).says(&["`share` has values such as `1 kg`"]);
    sandbox.write("t.csv", "species;mass\na;650\nb;1.150\na;700\nb;1.205\n");
    sandbox.fails(1, &format!("train {TRAIN} -o m"), &["line 3", "`1.150` could be"]);
}

#[test]
fn a_comment_that_recurs_is_a_category() {
    let sandbox = sandbox();
    sandbox.write("t.csv", with_column("comment", |n| ["fine", "a bit thin"][n % 2].into()));
    sandbox
        .ok(&format!("train {TRAIN} -o m"))
        .says(&["numeric: `bill_length_mm`", "`comment` (2)"]);
}

#[test]
fn categories_survive_being_rewritten() {
    let sandbox = sandbox();
    for (before, after) in [(["True", "False"], ["TRUE", "false"]), (["1", "2"], ["1.0", "2.0"])] {
        sandbox.write("t.csv", with_column("zone", |n| before[n % 2].into()));
        sandbox.write("new.csv", with_column("zone", |n| after[n % 2].into()));
        sandbox.train(&format!("{TRAIN} --categorical-column zone"));
        assert_eq!(scores(&sandbox, "new.csv"), scores(&sandbox, "t.csv"));
    }
}

#[test]
fn the_headers_of_pandas_and_numpy_are_headers() {
    let sandbox = Sandbox::new();
    sandbox.write("t.txt", "# a b c species\n0.5 1.5 2.5 x\n0.6 1.4 2.2 x\n3.5 0.1 0.2 y\n");
    sandbox.train("t.txt --label-column species");
    sandbox.write("bare.csv", "0.5,1.5,2.5,x\n0.6,1.4,2.2,x\n3.5,0.1,0.2,y\n");
    sandbox.train("bare.csv --label-column 4");
    sandbox.write("new.csv", "0,1,2\n0.5,1.5,2.5\n0.6,1.4,2.2\n3.5,0.1,0.2\n");
    assert_eq!(scores(&sandbox, "new.csv"), scores(&sandbox, "bare.csv"));
}
