//! The help, completions and manual pages.

use std::process::Command;

use crate::sandbox::Sandbox;

#[test]
#[cfg(unix)]
fn bash_completes_commands_and_options() {
    let sandbox = Sandbox::new();
    sandbox.write("script", sandbox.ok("completions bash").out);
    for (before, word, expected) in [("", "vari", "variants\n"), ("train", "--ker", "--kernel\n")] {
        let ask = format!(
            "source ./script; COMP_WORDS=(mercer {before} {word}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _mercer mercer {word} '{before}'; echo ${{COMPREPLY[*]}}"
        );
        let done = Command::new("bash").args(["-c", &ask]).current_dir(sandbox.path("")).output();
        assert_eq!(String::from_utf8(done.unwrap().stdout).unwrap(), expected);
    }
    sandbox.fails(2, "completions csh", &["zsh"]);
}

#[test]
fn the_short_help_of_each_command_fits_on_a_screen() {
    let sandbox = Sandbox::new();
    let overview = sandbox.ok("-h").out;
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
    let names = Vec::from_iter(names.filter(|name| !["", "help"].contains(name)));
    assert!(names.len() > 10, "{overview}");
    for name in names {
        let help = sandbox.ok(&format!("{name} -h")).out;
        assert!(help.lines().count() <= 60 && help.contains("\n  mercer "), "{help}");
    }
    let [short, long] = ["-h", "--help"].map(|flag| sandbox.ok(&format!("train {flag}")).out);
    assert!(short.contains("--positive") && !short.contains("--cache-size"), "{short}");
    assert!(long.contains("--cache-size") && long.contains("--graph edges.tsv"), "{long}");
}

#[test]
fn each_command_has_a_manual_page() {
    let sandbox = Sandbox::new();
    sandbox.ok("manual -o man/man1");
    assert_eq!(sandbox.text("man/man1/mercer.1"), sandbox.ok("manual").out);
    let page = sandbox.ok("manual cache-bench").out;
    assert_eq!(sandbox.text("man/man1/mercer-cache-bench.1"), page);
    assert!(page.contains(".TH mercer-cache-bench 1") && page.contains(r"\-\-threads"), "{page}");
    sandbox.fails(2, "manual trian", &["no command `trian`"]);
    sandbox.fails(1, "manual -o pos.fa", &["pos.fa", "folder"]);
}
