//! The modules of each crate stand in layers: none imports one that imports it back.
//!
//! A file imports another if it names an item that is defined there, through any re-exports. A
//! folder imports all that its files do.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// The folders that `docs/architecture.md` lists in order. Each imports only those before it.
const ORDERS: [(&str, &str); 2] = [
    (
        "mercer",
        "error warnings encode relatives kernel model predict train selection trainer tuner explain \
         export cache_study report",
    ),
    ("mercer-data", "error messages labels dataset source labelling columns read"),
];

/// A module or an item, from the root of its crate.
type Place = Vec<String>;
type Graph = BTreeMap<Place, BTreeSet<Place>>;

#[derive(Default)]
struct Module {
    /// The path behind each name that a `use` brings in.
    names: BTreeMap<String, Place>,
    /// The paths that its own code needs.
    paths: Vec<Place>,
    has_inline_modules: bool,
}

/// Words and signs, without comments, strings and the module of tests.
fn tokens(source: &str) -> Vec<String> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let skipped = r##"//[^\n]*|\br#".*?"#|\br"[^"]*"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'"##;
        Regex::new(&format!(r"(?s){skipped}|\w+|::|\S")).unwrap()
    });
    let is_code = |token: &&str| !token.starts_with("//") && !token.ends_with(['"', '\'', '#']);
    TOKEN.find_iter(code).map(|found| found.as_str()).filter(is_code).map(String::from).collect()
}

/// Each name and path of a `use` tree such as `a::{b, c::D as E}`.
fn imports(tree: &[String]) -> Vec<(String, Place)> {
    let (mut all, mut path, mut depths, mut alias) = (Vec::new(), Place::new(), vec![0], None);
    for (at, token) in tree.iter().enumerate() {
        match token.as_str() {
            "{" => depths.push(path.len()),
            "," | "}" | ";" => {
                if !["{", "}", ","].contains(&tree[at - 1].as_str()) {
                    all.push((alias.take().unwrap_or(path[path.len() - 1].clone()), path.clone()));
                }
                depths.truncate(depths.len() - usize::from(token == "}"));
                path.truncate(depths[depths.len() - 1]);
            }
            "::" | "as" => {}
            "self" if at > 0 => {}
            _ if at > 0 && tree[at - 1] == "as" => alias = Some(token.clone()),
            _ => path.push(token.clone()),
        }
    }
    all
}

fn parse(source: &str) -> Module {
    let (tokens, mut module, mut at) = (tokens(source), Module::default(), 0);
    while at < tokens.len() {
        let rest = &tokens[at..];
        if rest[0] == "use" && rest[1] != "<" {
            let end = rest.iter().position(|token| token == ";").unwrap();
            module.names.extend(imports(&rest[1..=end]));
            at += end;
        } else if at == 0 || !["::", ".", "mod"].contains(&tokens[at - 1].as_str()) {
            let steps = rest[1..].chunks(2).take_while(|step| step[0] == "::");
            module
                .paths
                .push([&rest[0]].into_iter().chain(steps.map(|s| &s[1])).cloned().collect());
        }
        at += 1;
    }
    module.has_inline_modules = tokens.windows(3).any(|three| three[0] == "mod" && three[2] == "{");
    // A module's name alone is a variable of that name.
    let is_path = |path: &Place| path.len() > 1 || module.names.contains_key(&path[0]);
    module.paths = module.paths.iter().filter(|path| is_path(path)).cloned().collect();
    module
}

fn read(folder: &Path, place: &Place, modules: &mut BTreeMap<Place, Module>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let inner = [place.clone(), vec![name.into()]].concat();
        if path.is_dir() {
            read(&path, &inner, modules);
        } else if path.extension().unwrap() == "rs" && !["tests", "main"].contains(&name) {
            let own = if ["mod", "lib"].contains(&name) { place.clone() } else { inner };
            modules.insert(own, parse(&fs::read_to_string(path).unwrap()));
        }
    }
}

/// The module that defines what `path` names in the module `from`.
fn resolve(modules: &BTreeMap<Place, Module>, from: &Place, path: &[String]) -> Place {
    let Some((first, rest)) = path.split_first() else { return from.clone() };
    let inner = [from.clone(), vec![first.clone()]].concat();
    match (first.as_str(), modules[from].names.get(first)) {
        ("crate", _) => resolve(modules, &Place::new(), rest),
        ("self", _) => resolve(modules, from, rest),
        ("super", _) => resolve(modules, &from[..from.len() - 1].to_vec(), rest),
        _ if modules.contains_key(&inner) => resolve(modules, &inner, rest),
        // A module inside a file may import that file's own items.
        (_, Some(target)) if target[0] != *first && !modules[from].has_inline_modules => {
            let is_own = ["crate", "self", "super"].contains(&target[0].as_str())
                || modules.contains_key(&[from.clone(), vec![target[0].clone()]].concat());
            match is_own {
                true => resolve(modules, from, &[target, rest].concat()),
                false => Place::from(["another crate".into()]),
            }
        }
        _ => from.clone(),
    }
}

/// Who imports whom, among files and among the files and folders of each folder.
fn graphs(source: &Path) -> [Graph; 2] {
    let (mut modules, mut files, mut siblings) = (BTreeMap::new(), Graph::new(), Graph::new());
    read(source, &Place::new(), &mut modules);
    for (from, module) in &modules {
        let targets = module.paths.iter().map(|path| resolve(&modules, from, path));
        for to in targets.filter(|to| to != from && modules.contains_key(to)) {
            if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                siblings.entry(from[..=fork].to_vec()).or_default().insert(to[..=fork].to_vec());
            }
            files.entry(from.clone()).or_default().insert(to);
        }
    }
    [files, siblings]
}

/// The imports that lie on a cycle.
fn cycles(graph: &Graph) -> Vec<String> {
    let reaches = |from: &Place, goal: &Place| {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![from]);
        while let Some(next) = waiting.pop() {
            waiting.extend(graph.get(next).into_iter().flatten().filter(|to| seen.insert(*to)));
        }
        seen.contains(goal)
    };
    let edges = graph.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to)));
    let on_cycles = edges.filter(|(from, to)| reaches(to, from));
    on_cycles.map(|(from, to)| format!("{} → {}", from.join("/"), to.join("/"))).collect()
}

#[test]
fn no_crate_has_a_cycle_of_modules() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let crates = fs::read_dir(root.join("crates")).unwrap().map(|entry| entry.unwrap().path());
    let mut faults = String::new();
    for folder in crates.chain([root.join("python")]) {
        let found = BTreeSet::from_iter(graphs(&folder.join("src")).iter().flat_map(cycles));
        if !found.is_empty() {
            faults += &format!("{}: {}\n", folder.display(), Vec::from_iter(found).join(", "));
        }
    }
    assert!(faults.is_empty(), "these imports make cycles:\n{faults}");
}

#[test]
fn folders_import_only_those_before_them() {
    for (name, order) in ORDERS {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates").join(name).join("src");
        let place = |module: &Place| {
            let place = order.split(' ').position(|own| own == module[0]);
            place.unwrap_or_else(|| panic!("{name}: `{}` has no place in the order", module[0]))
        };
        let [_, siblings] = graphs(&source);
        for (from, imported) in siblings.iter().filter(|(from, _)| from.len() == 1) {
            let later = Vec::from_iter(imported.iter().filter(|to| place(to) > place(from)));
            assert!(later.is_empty(), "{name}: {from:?} imports {later:?}");
        }
    }
}

#[test]
fn a_cycle_is_found_through_a_re_export() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("lib.rs", "mod a; mod b; pub use a::{A, Other as B};");
    write("a.rs", "pub struct A(crate::b::C); pub struct Other;");
    write("b.rs", "/// Unlike [`crate::A`].\npub struct C;");
    assert!(cycles(&graphs(folder.path())[0]).is_empty());
    write("b.rs", "use crate::B; pub struct C(B);");
    assert_eq!(cycles(&graphs(folder.path())[0]), ["a → b", "b → a"]);
}
