//! The layers that docs/architecture.md describes.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use countersign_tests::files_under;
use syn::{UseTree, visit::Visit};

/// Each crate, and the others that it may depend on.
const LAYERS: [(&str, &str); 13] = [
    ("model", ""),
    ("owner-key", ""),
    ("system", "model"),
    ("git", "model system"),
    ("journal", "model system owner-key"),
    ("sandbox", "model system"),
    ("engine", "model system git journal"),
    ("forge", "model system git journal"),
    ("mcp", "model engine"),
    ("owner", "model system git journal engine forge sandbox owner-key"),
    ("setup", "model system git journal owner"),
    ("gate", "model system git journal engine owner"),
    ("cli", "model system git journal engine gate mcp owner setup"),
];

fn crates() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../src-tauri/crates")
}

#[test]
fn each_crate_depends_only_on_the_layers_below_it() {
    assert_eq!(fs::read_dir(crates()).unwrap().count(), LAYERS.len(), "a crate is not in LAYERS");
    let app = ("..", "model system git journal engine owner setup");
    for (name, allowed) in LAYERS.into_iter().chain([app]) {
        let manifest = fs::read_to_string(crates().join(name).join("Cargo.toml")).unwrap();
        for line in manifest.lines().filter_map(|line| line.strip_prefix("countersign-")) {
            let dependency = line.split(['.', ' ']).next().unwrap();
            assert!(allowed.split(' ').any(|it| it == dependency), "{name} must not depend on {dependency}");
        }
    }
}

#[test]
fn the_model_does_no_io() {
    for file in files_under(&crates().join("model/src")) {
        for path in paths_in(&file) {
            let is_io = path[0] == "std"
                && path.get(1).is_some_and(|it| ["fs", "net", "process", "env"].contains(&&**it));
            assert!(!is_io, "{} uses {}", file.display(), path.join("::"));
        }
    }
}

#[test]
fn no_modules_of_a_crate_form_a_cycle() {
    let cycles: Vec<_> = LAYERS
        .iter()
        .filter_map(|(name, _)| Some((name, find_cycle(&crates().join(name).join("src"))?)))
        .collect();
    assert_eq!(cycles, []);
}

#[test]
fn a_cycle_is_found_through_a_re_export_and_a_nested_module() {
    let source = tempfile::tempdir().unwrap();
    let write = |name: &str, code: &str| countersign_tests::write_file(&source.path().join(name), code);
    write("lib.rs", "mod a; mod b; pub use b::B;");
    write("a/mod.rs", "mod inner; pub struct A;");
    write("a/inner.rs", "use crate::{B};");
    write("b.rs", "pub struct B;");
    assert_eq!(find_cycle(source.path()), None);

    write("b.rs", "pub struct B(super::a::A);");
    assert_eq!(find_cycle(source.path()), Some(vec!["a".to_owned(), "b".to_owned()]));
}

type ModulePath = Vec<String>;

/// Returns the modules that are on a cycle among siblings. A child may use its parent, as when one `impl` is
/// split
/// over several files.
fn find_cycle(source: &Path) -> Option<Vec<String>> {
    let mut uses: BTreeMap<ModulePath, Vec<ModulePath>> = BTreeMap::new();
    for file in files_under(source).into_iter().filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let relative = file.strip_prefix(source).unwrap().with_extension("");
        let mut module: ModulePath = relative.iter().map(|part| part.to_str().unwrap().to_owned()).collect();
        module.pop_if(|last| ["mod", "lib", "main"].contains(&&**last));
        if !module.iter().any(|part| part.ends_with("tests")) {
            uses.insert(module, paths_in(&file));
        }
    }

    let mut edges = BTreeSet::new();
    for (from, paths) in &uses {
        for to in paths.iter().filter_map(|path| defining_module(path, from, &uses)) {
            let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
            if shared < from.len().min(to.len()) {
                edges.insert((from[..=shared].join("::"), to[..=shared].join("::")));
            }
        }
    }
    // What is left once no edge starts at a source or ends at a sink is on a cycle.
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|edge| edge.0 == *to) && before.iter().any(|edge| edge.1 == *from)
        });
        if edges == before {
            let modules: BTreeSet<_> = edges.into_iter().map(|(from, _)| from).collect();
            return (!modules.is_empty()).then(|| modules.into_iter().collect());
        }
    }
}

/// Returns the module of this crate that defines what `path` names in the module `from`.
fn defining_module(
    path: &[String],
    from: &[String],
    uses: &BTreeMap<ModulePath, Vec<ModulePath>>,
) -> Option<ModulePath> {
    let mut module = from.to_vec();
    for (index, part) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(part)].concat();
        match &**part {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ if uses.contains_key(&child) => module = child,
            _ if index == 0 => return None,
            _ => {
                let is_its_source = |it: &&ModulePath| it.last() == Some(part) && it.len() > 1 && *it != path;
                let mut re_exports = uses[&module].iter().filter(is_its_source);
                return re_exports.find_map(|it| defining_module(it, &module, uses)).or(Some(module));
            }
        }
    }
    Some(module)
}

/// Returns every path that a file names outside its tests, with `use` trees spelled out.
fn paths_in(file: &Path) -> Vec<ModulePath> {
    #[derive(Default)]
    struct Paths {
        found: Vec<ModulePath>,
        prefix: ModulePath,
    }

    impl Visit<'_> for Paths {
        fn visit_item_mod(&mut self, module: &syn::ItemMod) {
            if module.ident != "tests" {
                syn::visit::visit_item_mod(self, module);
            }
        }

        fn visit_path(&mut self, path: &syn::Path) {
            if path.segments.len() > 1 {
                self.found.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
            }
            syn::visit::visit_path(self, path);
        }

        fn visit_use_tree(&mut self, tree: &UseTree) {
            match tree {
                UseTree::Path(path) => {
                    self.prefix.push(path.ident.to_string());
                    self.visit_use_tree(&path.tree);
                    self.prefix.pop();
                }
                UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
                    self.found.push([&self.prefix[..], &[ident.to_string()]].concat());
                }
                UseTree::Glob(_) => self.found.push(self.prefix.clone()),
                UseTree::Group(group) => group.items.iter().for_each(|item| self.visit_use_tree(item)),
            }
        }
    }

    let mut paths = Paths::default();
    paths.visit_file(&syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap());
    paths.found
}
