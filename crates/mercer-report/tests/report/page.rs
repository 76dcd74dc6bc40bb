//! Whole pages.

use base64::Engine;
use mercer_report::{Report, Section, Table};

use crate::browser::visit;
use crate::common::{HOSTILE, one_of_each, unit_square};

#[test]
fn in_chromium_a_page_is_silent_asks_for_nothing_and_keeps_names_as_text() {
    let plots = one_of_each(HOSTILE, &[0.1, 0.7, 2.0, 0.4]);
    let figures = plots.len();
    let section = plots.into_iter().fold(Section::new(HOSTILE, HOSTILE), Section::plot);
    let section = section.table(Table::new(HOSTILE, [HOSTILE]).row(["<script>", "é転"]));
    let report = Report::new(HOSTILE).subtitle(HOSTILE).headline(HOSTILE, HOSTILE).warning(HOSTILE);
    let Some(visit) = visit(&report.section(section).setting(HOSTILE, HOSTILE).to_html()) else {
        return;
    };
    assert_eq!(visit.faults(), [""; 0]);
    assert!(
        visit.dom.contains("<td>&lt;script&gt;</td><td>é転</td>") && !visit.dom.contains("<img")
    );
    assert_eq!(visit.dom.matches("</svg><a class=\"save\"").count(), figures);
}

#[test]
fn in_chromium_each_check_catches_its_fault() {
    let bad = r#"<link rel="icon" href="data:,"><img src="/beacon"><script></script><svg><path d="M NaN"/></svg>"#;
    let Some(visit) = visit(bad) else { return };
    let faults = visit.faults();
    for (check, detail) in [("console", "NaN"), ("request", "/beacon"), ("script", "")] {
        assert!(
            faults.iter().any(|fault| fault.starts_with(check) && fault.contains(detail)),
            "{check}: {faults:?}"
        );
    }
}

#[test]
fn in_chromium_the_policy_would_stop_what_escaping_missed() {
    let intruder = r#"<img src="/beacon"><script>document.title = "r" + "an"</script></main>"#;
    let Some(visit) = visit(&Report::new("title").to_html().replace("</main>", intruder)) else {
        return;
    };
    assert!(visit.requests.is_empty() && visit.dom.contains("<title>title</title>"), "{visit:?}");
    assert_eq!(
        visit.console.iter().filter(|line| line.contains("Content Security Policy")).count(),
        2
    );
}

#[test]
fn each_link_saves_its_plot_under_a_name_of_its_own() {
    let plot = |title| unit_square().line("#1 at 5%", [(0.2, 0.9)]).draw().titled(title);
    let section =
        |titles: [_; 2]| titles.map(plot).into_iter().fold(Section::new("", ""), Section::plot);
    let report = Report::new("").section(section(["A", "a 2"])).section(section(["a", "b"]));
    let names: Vec<_> = report.plots().map(|(name, _)| name).collect();
    assert_eq!(names, ["a.svg", "a-2.svg", "a-3.svg", "b.svg"]);
    let html = report.to_html();
    for (name, plot) in report.plots() {
        let data = base64::prelude::BASE64_STANDARD.encode(plot.to_svg());
        assert!(
            html.contains(&format!(r#"download="{name}" href="data:image/svg+xml;base64,{data}""#))
        );
    }
}

#[test]
fn a_long_table_is_cut_and_an_empty_section_is_left_out() {
    let table = (0..5000).fold(Table::new("", ["id", "slack"]), |table, i| {
        table.row([format!("id{i}"), "−0.5".into()])
    });
    let html = Report::new("")
        .section(Section::new("Full", "").table(table))
        .section(Section::new("Empty", ""))
        .to_html();
    assert!(html.contains(r#"<td>id99</td><td class="number">−0.5"#) && !html.contains("id100"));
    assert!(html.contains("The first 100 of 5,000 rows.") && !html.contains("Empty"));
}
