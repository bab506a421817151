//! The layering of `crates/douze`, checked on the text of its sources.
//!
//! The front end speaks D3D12 and leaves Vulkan's functions to `douze-vk`, and its modules depend
//! on each other in one direction only.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex_lite::Regex;
use walkdir::WalkDir;

/// A source file, with its comments blanked.
struct Source {
    path: String,
    /// The top-level module that it belongs to, or `lib`.
    module: String,
    code: String,
}

impl Source {
    fn new(path: &str, text: &str) -> Self {
        let module = path.split(['/', '\\', '.']).next().unwrap_or_default().into();
        Self { path: path.into(), module, code: regex(r"//.*").replace_all(text, "").into() }
    }

    fn locate(&self, offset: usize) -> String {
        format!("{}:{}", self.path, self.code[..offset].matches('\n').count() + 1)
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

fn front_end() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/douze/src");
    let entries = WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
    let read = |path: &Path| {
        let name = path.strip_prefix(&root).unwrap().to_string_lossy();
        Source::new(&name, &std::fs::read_to_string(path).unwrap())
    };
    let files = entries.filter(|entry| entry.path().extension().is_some_and(|it| it == "rs"));
    files.map(|entry| read(entry.path())).collect()
}

/// Each place outside `interop` that calls Vulkan, or names what it takes to.
fn vulkan_calls(sources: &[Source]) -> Vec<String> {
    let call =
        regex(r"\.raw\(\)\s*\.\w+\(|\bcmd_\w+\(|\.extensions\(\)|\bash::(\{[^}]*)?\bDevice\b");
    let calls = |source: &Source| {
        let describe = |it: regex_lite::Match<'_>| {
            let text: String = it.as_str().split_whitespace().collect();
            format!("{}: {text}", source.locate(it.start()))
        };
        call.find_iter(&source.code).map(describe).collect::<Vec<_>>()
    };
    sources.iter().filter(|source| source.module != "interop").flat_map(calls).collect()
}

/// The first name of each path in the tree that `text` starts with: `a` and `c` of `{a::b, c}`.
fn first_names(text: &str) -> Vec<&str> {
    let name_at = |at: usize| {
        text[at..].trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next()
    };
    if !text.starts_with('{') {
        return name_at(0).into_iter().collect();
    }
    let (mut names, mut depth) = (Vec::new(), 0);
    for (at, character) in text.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (depth, character) {
            (0, _) => break,
            (1, '{' | ',') => names.extend(name_at(at + 1)),
            _ => {}
        }
    }
    names
}

/// The module behind each name in the crate's root. Names from other crates are left out.
fn owners(sources: &[Source]) -> BTreeMap<&str, &str> {
    let modules: BTreeSet<&str> = sources.iter().map(|source| &*source.module).collect();
    let mut owners: BTreeMap<_, _> = modules.iter().map(|&module| (module, module)).collect();
    let root = sources.iter().find(|source| source.module == "lib").expect("there is a root");
    let (word, public_item) = (
        regex(r"\w+"),
        regex(r"(?m)^\s*pub (?:struct|enum|trait|type) (\w+)|^pub (?:const fn|fn|const) (\w+)"),
    );
    for export in regex(r"\buse (?:crate::|self::)?(\w+)::([^;]+);").captures_iter(&root.code) {
        let [module, tree] = [1, 2].map(|group| export.get(group).unwrap().as_str());
        if !modules.contains(module) {
            continue;
        }
        // A glob exports the module's public items, and a list those that it names.
        let members = sources.iter().filter(|it| it.module == module && tree.contains('*'));
        let items = members.flat_map(|source| public_item.captures_iter(&source.code));
        let names =
            items.filter_map(|item| item.get(1).or(item.get(2))).chain(word.find_iter(tree));
        for name in names {
            owners.entry(name.as_str()).or_insert(module);
        }
    }
    owners
}

/// For each module, the modules that it names, each with one place where it does.
type Imports<'a> = BTreeMap<&'a str, BTreeMap<&'a str, String>>;

fn imports(sources: &[Source]) -> Imports<'_> {
    let (owners, mut imports) = (owners(sources), Imports::new());
    for source in sources.iter().filter(|source| source.module != "lib") {
        for (at, prefix) in source.code.match_indices("crate::") {
            for name in first_names(&source.code[at + prefix.len()..]) {
                if let Some(&owner) = owners.get(name).filter(|&&owner| owner != source.module) {
                    let place = || format!("{} names `{name}`", source.locate(at));
                    imports.entry(&source.module).or_default().entry(owner).or_insert_with(place);
                }
            }
        }
    }
    imports
}

/// The shortest cycle through `start`, as the modules from `start` round to `start` again.
fn cycle_through<'a>(imports: &Imports<'a>, start: &'a str) -> Option<Vec<&'a str>> {
    let (mut paths, mut seen) = (std::collections::VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(path) = paths.pop_front() {
        for &next in imports.get(path[path.len() - 1]).into_iter().flat_map(BTreeMap::keys) {
            let longer = [&path[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            paths.extend(seen.insert(next).then_some(longer));
        }
    }
    None
}

/// The shortest cycle through each module that is in one, with the imports that make it.
fn cycles(sources: &[Source]) -> Vec<String> {
    let imports = imports(sources);
    let describe = |cycle: Vec<&str>| {
        let places: Vec<_> = cycle.windows(2).map(|pair| &*imports[pair[0]][pair[1]]).collect();
        format!("{} ({})", cycle.join(" -> "), places.join("; "))
    };
    imports.keys().filter_map(|module| cycle_through(&imports, module)).map(describe).collect()
}

#[test]
fn only_interop_calls_vulkan() {
    let calls = vulkan_calls(&front_end());
    assert!(calls.is_empty(), "these belong in douze-vk:\n{}", calls.join("\n"));
}

#[test]
fn imports_between_modules_point_one_way() {
    let cycles = cycles(&front_end());
    assert!(cycles.is_empty(), "{} modules are in cycles:\n{}", cycles.len(), cycles.join("\n"));
}

#[test]
fn the_scan_finds_calls_outside_comments_and_interop() {
    let code = "// device.cmd_draw()\ndevice.raw()\n.create_image(it);\nlet handle = it.raw();";
    let sources = ["list/copy.rs", "interop/mod.rs"].map(|path| Source::new(path, code));
    assert_eq!(vulkan_calls(&sources), ["list/copy.rs:2: .raw().create_image("]);
}

#[test]
fn the_scan_follows_names_through_the_root() {
    let with = |heap| {
        cycles(&[
            Source::new(
                "lib.rs",
                "pub use heap::*;\npub use list::{List};\npub use other::Format;",
            ),
            Source::new("list/mod.rs", "use crate::{Format, view::{List}};\npub struct List;"),
            Source::new("view.rs", "fn size(heap: &crate::Heap) {}"),
            Source::new("heap.rs", heap),
        ])
    };
    assert_eq!(with("use crate::Format;\npub struct Heap;"), [""; 0]);
    let found = with("use crate::{Format, List};\npub struct Heap;");
    assert!(found.len() == 3 && found[0].starts_with("heap -> list -> view -> heap"), "{found:?}");
}
