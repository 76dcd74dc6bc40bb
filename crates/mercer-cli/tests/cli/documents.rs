//! Documents, tables and nodes, from files and folders.

use std::fs;
use std::ops::ControlFlow;
use std::sync::Mutex;

use mercer::io::Format;
use mercer::{Event, Kind, Source};

use crate::sandbox::{Sandbox, TWO_FILES};

const MAIL: [(&str, &str); 6] = [
    ("ham", "see you at lunch, at 12:30"),
    ("spam", "win a \"free\" prize now"),
    ("ham", "lunch is late; see you there"),
    ("spam", "free prize, claim now"),
    ("ham", "are you there for lunch"),
    ("spam", "claim a free win now"),
];

/// A line for each of [`MAIL`], from its number, label and text.
fn lines(line: impl Fn(usize, &str, &str) -> String) -> String {
    (1..).zip(MAIL).map(|(number, (label, text))| line(number, label, text) + "\n").collect()
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

fn write(sandbox: &Sandbox, name: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
    sandbox.write(name, content);
}

fn write_folder(sandbox: &Sandbox) {
    for (number, (label, text)) in MAIL.iter().enumerate() {
        write(sandbox, &format!("mail/{label}/{number}.txt"), text);
    }
}

/// Each record as `id|labels|text`, and the log.
fn read(sandbox: &Sandbox, source: Source) -> (Vec<String>, String) {
    let log = Mutex::new(String::new());
    let monitor = |event: &Event<'_>| {
        match event {
            Event::Note(note) => *log.lock().unwrap() += note,
            Event::Warning(warning) => *log.lock().unwrap() += &format!("warning: {warning}"),
            _ => {}
        }
        ControlFlow::Continue(())
    };
    let data = source.read(&monitor).unwrap();
    let mut texts = data.documents().into_iter().flatten();
    let local = |text: &str| text.replace(sandbox.path("").to_str().unwrap(), "");
    let records = data.ids().enumerate().map(|(record, id)| {
        let labels = data.labels().map_or(Vec::new(), |labels| {
            labels.of(record).iter().map(|&class| &*labels.classes()[class]).collect()
        });
        format!("{}|{}|{}", local(id), labels.join("+"), texts.next().unwrap_or(""))
    });
    (records.collect(), local(&log.into_inner().unwrap()))
}

fn file(sandbox: &Sandbox, content: impl AsRef<[u8]>) -> Source {
    sandbox.write("in", content);
    Source::files([sandbox.path("in")])
}

#[test]
fn every_plain_layout_gives_the_same_records_with_no_option() {
    let sandbox = Sandbox::new();
    let expected = lines(|number, label, text| format!("{number}|{label}|{text}"));
    let csv = |header: &str, row: fn(usize, &str, String) -> String| {
        header.to_owned() + &lines(|number, label, text| row(number, label, quoted(text)))
    };
    for (content, note) in [
        (lines(|_, label, text| format!("{label}\t{text}")), "no header: column 1 is the label"),
        (lines(|_, label, text| format!("__label__{label} {text}")), ""),
        (
            lines(|n, l, t| serde_json::json!({"id": n, "label": l, "text": t}).to_string()),
            "`id` is the id",
        ),
        (csv("", |_, label, text| format!("{text},{label}")), "column 1 is the text"),
        (csv("v1,v2,,\n", |_, label, text| format!("{label},{text},,")), "`v2` is the text"),
        (csv("Mail;\n;\nLABEL;Text\n", |_, l, t| format!("{l};{t}\n;")), "header on line 3"),
        (csv(",text,class\n", |n, l, t| format!("{},{t},{l}", n - 1)), "not used: column 1"),
        (
            csv("\"text\"\t\"kind\"\n", |n, l, t| format!("\"{n}\"\t{t}\t{l}")),
            "`kind` is the label",
        ),
    ] {
        let (records, log) = read(&sandbox, file(&sandbox, &content));
        assert_eq!(records, expected.lines().collect::<Vec<_>>(), "{content}");
        assert!(log.contains(note), "{log}");
    }
}

#[test]
fn columns_go_by_name_or_number_and_text_columns_are_joined() {
    let sandbox = Sandbox::new();
    let rows = "k1,Hi,\"two\nlines\",5\nk2,,,1\n";
    let expected = ["k1|5|Hi\ntwo\nlines", "k2|1|"];
    let source = file(&sandbox, format!("by,me,on,Monday\nKey,Title,Main Part,Stars\n{rows}"));
    let source = source.text_column("title").text_column("main_part");
    assert_eq!(read(&sandbox, source.id_column("key").label_column("stars")).0, expected);
    let source = file(&sandbox, rows).text_column("2").text_column("3");
    assert_eq!(read(&sandbox, source.id_column("1").label_column("4")).0, expected);
}

#[test]
fn a_record_may_have_several_labels_or_none() {
    let sandbox = Sandbox::new();
    let expected = ["1|a+b|x", "2||y"];
    let json = "{\"text\": \"x\", \"labels\": [\"b\", \"a\"]}\n{\"text\": \"y\", \"labels\": []}";
    assert_eq!(read(&sandbox, file(&sandbox, json)).0, expected);
    for table in ["text,tags\nx,\"b, a\"\ny,\n", "text\ttags\nx\t['a', 'b']\ny\t[]\n"] {
        assert_eq!(read(&sandbox, file(&sandbox, table).label_separator(",")).0, expected);
    }
    sandbox.write("tags", "1\ta;b\n2\t\n");
    let source =
        file(&sandbox, "x\ny\n").format(Format::Lines).labels_from_table(sandbox.path("tags"));
    assert_eq!(read(&sandbox, source.label_separator(";")).0, expected);
    assert_eq!(read(&sandbox, file(&sandbox, "__label__b __label__a x")).0, expected[..1]);
    assert_eq!(read(&sandbox, file(&sandbox, "1,3 1:1\n 1:2\n3 1:3")).0, ["1|1+3|", "2||", "3|3|"]);
    let (_, log) = read(&sandbox, file(&sandbox, "text,label\nx,a\ny,b\nz,a|b\n"));
    assert!(log.contains("⟦label_separator=|⟧"), "{log}");
}

#[test]
fn two_spellings_of_a_class_are_warned_of() {
    let sandbox = Sandbox::new();
    for twin in ["Café", "café."] {
        let (_, log) = read(&sandbox, file(&sandbox, format!("text,label\nx,café\ny,{twin}\n")));
        assert!(log.contains("spell them alike"), "{log}");
    }
}

#[test]
fn a_comma_after_a_label_is_no_part_of_it() {
    let sandbox = Sandbox::new();
    let records = |content: &str| read(&sandbox, file(&sandbox, content)).0;
    let marks = "__label__a, __label__b x\n__label__a,__label__b y\n__label__a, z\n";
    assert_eq!(records(marks), ["1|a+b|x", "2|a+b|y", "3|a|z"]);
    let expected = lines(|number, label, text| format!("{number}|{label}|{text}"));
    let found = records(&lines(|_, label, text| format!("__label__{label},{text}")));
    assert_eq!(found, expected.lines().collect::<Vec<_>>());
    assert_eq!(records("__label__Oslo,NO x\n__label__Bern,CH y\n"), ["1|Oslo,NO|x", "2|Bern,CH|y"]);
    assert_eq!(records("__label__a x\ny\n__label__b z\n"), ["1|a|x", "3|b|z"]);
    assert_eq!(records("__label__a __label__b x\ny\n"), ["1|a+b|x", "2||y"]);
}

#[test]
fn a_document_on_a_line_goes_by_that_lines_number() {
    let sandbox = Sandbox::new();
    for labels in ["a\nb\nb\n", "a\n\nb\nb\n", "a\na\nb\nb\n", "1,a\n3,b\n4,b\n"] {
        sandbox.write("y", labels);
        let source = file(&sandbox, "x\n\ny\nz\n\n").format(Format::Lines);
        assert_eq!(
            read(&sandbox, source.labels_from_table(sandbox.path("y"))).0,
            ["1|a|x", "3|b|y", "4|b|z"]
        );
    }
    let column = file(&sandbox, "text\n\"x\nx\"\n\ny\n").text_column("text");
    assert_eq!(read(&sandbox, column).0, ["1||x\nx", "3||y"]);
    sandbox.train(TWO_FILES);
    sandbox.pipe("predict m -", b"TGACTCA\n\nGGGCGGGG\n").says(&["the ids count the sequences"]);
}

#[test]
fn folders_that_hold_no_documents_or_no_class_are_refused() {
    let sandbox = Sandbox::new();
    for name in ["train/a/1.fa", "train/b/1.fa", "test/a/1.fa", "test/b/1.fa"] {
        write(&sandbox, name, ">x\nACGT\n");
    }
    sandbox.fails(2, "train train -o m", &["train/a/1.fa", "--format text"]);
    sandbox.fails(2, "train train test --format text -o m", &["part of a study", "give it alone"]);
}

#[test]
fn folders_are_classes() {
    let sandbox = Sandbox::new();
    for (name, content) in [
        ("in/b/old/2", &b"two"[..]),
        ("in/b/1", b""),
        ("in/a/3", b"three\r\n"),
        ("in/a/.hidden", b"no"),
        ("in/a/logo.png", b"\x89PNG\0"),
        ("in/README", b"no"),
    ] {
        write(&sandbox, name, content);
    }
    let expected = ["in/a/3|a|three", "in/b/1|b|", "in/b/old/2|b|two"];
    let (records, log) = read(&sandbox, Source::files([sandbox.path("in")]));
    assert_eq!(records, expected);
    assert!(log.contains("1 path: in/README") && log.contains("1 path: in/a/logo.png"), "{log}");
    assert_eq!(
        read(&sandbox, Source::files([sandbox.path("in/a/"), sandbox.path("in/b")])).0,
        expected
    );
    let sides = Source::two_classes([sandbox.path("in/a")], [sandbox.path("in/b")]);
    assert_eq!(read(&sandbox, sides).0[..2], ["in/a/3|positive|three", "in/b/1|negative|"]);

    sandbox.write("classes", "file,class\n1,x\n2,y\n");
    let source = Source::files([sandbox.path("in/b")]).labels_from_table(sandbox.path("classes"));
    assert_eq!(
        read(&sandbox, source.id_pattern(r"(\d)$").unwrap()).0,
        ["in/b/1|x|", "in/b/old/2|y|two"]
    );
    write(&sandbox, "two/a/1", "");
    write(&sandbox, "two/b/1", "");
    let (_, log) = read(&sandbox, Source::files([sandbox.path("two"), sandbox.path("in/b")]));
    assert!(log.contains("warning: two is taken for one class"), "{log}");
    write(&sandbox, "in/b/4", b"tea\ncaf\xe9");
    sandbox.fails(1, "train in -o m", &["in/b/4, line 2", "--encoding"]);
}

#[test]
fn nodes_come_in_tables_and_lists() {
    let sandbox = Sandbox::new();
    let nodes = |content| read(&sandbox, file(&sandbox, content).kind(Kind::Nodes)).0;
    for table in
        ["7 a\n3 b\n", "# known\n7,a\n3,b\n", "class\tProtein\na\t7\nb\t3\n", ",label\n7,a\n3,b\n"]
    {
        assert_eq!(nodes(table), ["7|a|", "3|b|"], "{table}");
    }
    for list in ["7\n3\n", "node\n7\n3\n"] {
        assert_eq!(nodes(list), ["7||", "3||"], "{list}");
    }
}

#[test]
fn a_column_of_sequences_gives_the_model_of_the_same_fasta() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    let expected = sandbox.ok("predict m pos.fa neg.fa").out;
    let rows = |name: &str, label: &str| {
        let fasta = sandbox.text(name);
        let records = fasta.split('>').skip(1);
        records.map(|record| format!("{}{label}\n", record.replace('\n', ","))).collect::<String>()
    };
    let rows = rows("pos.fa", "positive") + &rows("neg.fa", "negative");
    sandbox.write("all.csv", format!("name,dna,bound\n{rows}"));
    sandbox.train(
        "all.csv --sequence-column dna --label-column bound --id-column name --kernel spectrum:k=4",
    );
    assert_eq!(sandbox.ok("predict m all.csv").out, expected);
    sandbox.append("all.csv", "odd,ACG7,negative\n");
    sandbox.fails(1, "predict m all.csv", &["all.csv, line 26", "`7`"]);
}

#[test]
fn what_is_not_plain_is_refused() {
    let sandbox = Sandbox::new();
    write_folder(&sandbox);
    for (content, options, code, words) in [
        ("first,second,label\na b,c d,x\n", "", 2, &["--text-column", "`second`, `label`"][..]),
        ("text,x,y\na b,1,2\n", "", 2, &["--label-column", "`text`, `x`, `y`"]),
        ("text,label\na b,x\n", "--text-column body", 2, &["no column `body`", "`text`"]),
        ("text,label\na b,x\n", "--text-column 1 --label-column text", 2, &["second time"]),
        ("text,label\na b,\nc d,\n", "", 1, &["no record has a label"]),
        ("text\tlabel\na b\t['x', 'y']\n", "", 1, &["is a list", "--label-separator ','"]),
        ("text,label\na, b,x\nc d,y\n", "", 1, &["in, line 2", "quotes"]),
        ("__label__a b\n__label__a,c d\n", "", 1, &["`__label__a,c` has a comma"]),
        ("{\"text\":\"a\",\"label\":1}\n{\"label\":2}\n", "", 1, &["in, line 2", "no `text`"]),
        (">a x\nACGT\n", "--text-column text", 2, &["applies to tables", "fasta"]),
        ("Good film\nBad film\n", "", 1, &["--format lines"]),
    ] {
        sandbox.write("in", content);
        sandbox.fails(code, &format!("train in {options} -o m"), words);
    }
    for option in ["--id-column id", "--label-separator ,", "--format jsonl", "--label-from header"]
    {
        sandbox.fails(2, &format!("train mail {option} -o m"), &["mail", "appl"]);
    }
}

#[test]
fn a_plain_file_is_one_document_whatever_it_looks_like() {
    let sandbox = Sandbox::new();
    write_folder(&sandbox);
    sandbox.train("mail");
    for content in [
        "Dear all,\nyour message, thanks\n",
        "name,amount\nlunch,3\nprize,4\n",
        "Text\nme\nnow\n",
        "> you wrote\nlunch\n",
        "@you\nfree\n+\nwins\n",
        "1 2\n3 4\n",
        "lunch 12:30\n",
        "",
    ] {
        sandbox.write("letter.txt", content);
        assert_eq!(sandbox.ok("predict m letter.txt").column("id"), ["letter.txt"], "{content}");
    }
    let run = sandbox.ok("predict m mail/spam/1.txt mail/ham");
    assert_eq!(run.column("label"), ["spam", "ham", "ham", "ham"]);
    assert_eq!(run.column("id")[1], "mail/ham/0.txt");
    for input in ["mail", "mail/ham mail/spam"] {
        assert_eq!(sandbox.ok(&format!("eval m {input} --json")).json()["accuracy"], 1.0);
    }
    sandbox.write("other.csv", "name,amount\nlunch,3\n");
    sandbox.fails(2, "predict m other.csv", &["--text-column", "--format text"]);
    sandbox.fails(2, "eval m --positive letter.txt --negative pos.fa", &["--format lines"]);
}

#[test]
fn files_of_records_are_predicted_with_no_option() {
    let sandbox = Sandbox::new();
    let header = "key,words,text,kind\n";
    let table =
        header.to_owned() + &lines(|n, label, text| format!("k{n},{},x,{label}", quoted(text)));
    sandbox.write("train", &table);
    sandbox.train("train --text-column words --label-column kind --id-column key");
    let expected = sandbox.ok("predict m train");
    assert_eq!(expected.column("label"), MAIL.map(|(label, _)| label));
    assert_eq!(expected.column("id")[0], "k1");
    assert_eq!(sandbox.ok("eval m train --json").json()["accuracy"], 1.0);
    assert_ne!(sandbox.ok("predict m train --text-column text").out, expected.out);
    for (content, options) in [
        ("WORDS\tother\n".to_owned() + &lines(|_, _, text| format!("{text}\t1")), ""),
        ("words\n".to_owned() + &lines(|_, _, text| text.to_owned()), ""),
        (lines(|_, _, text| serde_json::json!({"words": text}).to_string()), ""),
        (lines(|_, label, text| format!("{label}\t{text}")), ""),
        (lines(|_, label, text| format!("__label__{label} {text}")), ""),
        (lines(|_, _, text| text.to_owned()), "--format lines"),
    ] {
        let run = sandbox.pipe(&format!("predict m - {options}"), content.as_bytes());
        assert_eq!(run.column("score"), expected.column("score"), "{content}");
    }
}
