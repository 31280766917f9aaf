use super::*;

/// A format's file name, the head of a file, and an entry in which NAME, VERSION, SUM and HOST vary.
const FORMATS: [(&str, &str, &str); 9] = [
    (
        "Cargo.lock",
        "version = 4\n",
        "[[package]]\nname = \"NAME\"\nversion = \"VERSION\"\nsource = \"registry+https://HOST/index\"\nchecksum = \"SUM\"\n",
    ),
    (
        "uv.lock",
        "version = 1\n",
        "[[package]]\nname = \"NAME\"\nversion = \"VERSION\"\nsource = { registry = \"https://index.test/simple\" }\n\
         wheels = [{ url = \"https://HOST/NAME-VERSION.whl\", hash = \"SUM\" }]\n",
    ),
    (
        "poetry.lock",
        "",
        "[[package]]\nname = \"NAME\"\nversion = \"VERSION\"\nfiles = [{file = \"NAME.whl\", hash = \"SUM\"}]\n\
         [package.source]\ntype = \"legacy\"\nurl = \"https://HOST/simple\"\n",
    ),
    (
        "package-lock.json",
        r#"{"lockfileVersion": 3, "packages": {"": {"name": "shop"}"#,
        r#", "node_modules/NAME": {"version": "VERSION", "resolved": "https://HOST/NAME/-/NAME-VERSION.tgz", "integrity": "SUM"}"#,
    ),
    (
        "npm-shrinkwrap.json",
        r#"{"lockfileVersion": 1, "dependencies": {"own": {"version": "file:own"}"#,
        r#", "NAME": {"version": "VERSION", "resolved": "https://HOST/NAME/-/NAME-VERSION.tgz", "integrity": "SUM"}"#,
    ),
    (
        "pnpm-lock.yaml",
        "lockfileVersion: '9.0'\npackages:\n",
        "  NAME@VERSION:\n    resolution: {integrity: SUM, tarball: https://HOST/NAME/-/NAME-VERSION.tgz}\n",
    ),
    (
        "yarn.lock",
        "# yarn lockfile v1\n",
        "NAME@^1.0.0, NAME@^1.0.1:\n  version \"VERSION\"\n  resolved \"https://HOST/NAME/-/NAME-VERSION.tgz#ab\"\n  \
         integrity SUM\n  dependencies:\n    other \"^2\"\n",
    ),
    (
        "yarn.lock",
        "# Generated\n__metadata:\n  version: 8\n",
        "\"NAME@npm:^1.0.0\":\n  version: VERSION\n  resolution: \"NAME@npm:VERSION?HOST\"\n  checksum: SUM\n",
    ),
    ("go.sum", "", "NAME VERSION h1:SUM\nNAME VERSION/go.mod h1:same\n"),
];

fn file((name, head, entry): (&str, &str, &str), packages: &[[&str; 4]]) -> String {
    let entries = packages.iter().map(|[name, version, sum, host]| {
        entry.replace("NAME", name).replace("VERSION", version).replace("SUM", sum).replace("HOST", host)
    });
    let text =
        format!("{head}{}{}", String::from_iter(entries), if name.ends_with("json") { "}}" } else { "" });
    text.replace("?usual.test", "")
}

fn described(name: &str, old: &str, new: &str) -> Option<Vec<String>> {
    let found = changes([name; 2], [old.as_bytes(), new.as_bytes()])?;
    let rows = found.packages.iter().map(|package| {
        let [old, new] = [&package.old_version, &package.new_version].map(|it| it.as_deref().unwrap_or("-"));
        let warning = match &package.warning {
            Some(PackageWarning::Source { to, .. }) if to.contains("evil") => " source",
            Some(PackageWarning::Source { .. }) => " unexpected source",
            Some(PackageWarning::Checksum) => " checksum",
            Some(PackageWarning::InstallScript) => " script",
            None => "",
        };
        format!("{} {old} {new}{warning}", package.name)
    });
    Some(rows.chain(found.has_other_changes.then(|| "other".to_owned())).collect())
}

#[test]
fn each_format_gives_its_packages_and_points_out_another_source_or_checksum() {
    let usual = |name, version| [name, version, "sum", "usual.test"];
    let old = ["bumped", "gone", "kept", "moved", "swapped"].map(|name| usual(name, "1.0.1"));
    let new = [
        usual("added", "2.0.0"),
        ["bumped", "1.2.0", "next", "usual.test"],
        usual("kept", "1.0.1"),
        ["moved", "1.0.1", "sum", "evil.test"],
        ["planted", "0.1.0", "sum", "evil.test"],
        ["swapped", "1.0.1", "other", "usual.test"],
    ];
    for format in FORMATS {
        let (warned, planted): (&[_], &[_]) = match format.0 {
            "go.sum" => (&[], &["planted - 0.1.0"]),
            _ => (&["moved 1.0.1 1.0.1 source", "planted - 0.1.0 source"], &[]),
        };
        let usual = ["swapped 1.0.1 1.0.1 checksum", "added - 2.0.0", "bumped 1.0.1 1.2.0", "gone 1.0.1 -"];
        let (old, new) = (file(format, &old), file(format, &new));
        assert_eq!(
            described(format.0, &old, &new).unwrap(),
            [warned, &usual, planted].concat(),
            "{format:?}"
        );

        let saved_on_windows = format!("\u{feff}{}", new.replace('\n', "\r\n"));
        assert_eq!(
            described(format.0, &old, &saved_on_windows),
            described(format.0, &old, &new),
            "{format:?}"
        );
    }
}

#[test]
fn a_change_that_is_no_new_version_is_named_too() {
    let old = file(FORMATS[3], &[["pad", "1.0.0", "sum", "usual.test"]]);
    let after = |from: &str, to: &str| described("package-lock.json", &old, &old.replace(from, to));

    assert_eq!(after("pad/-/pad", "evil/-/evil").unwrap(), ["pad 1.0.0 1.0.0 source"]);
    assert_eq!(after(r#", "integrity": "sum""#, "").unwrap(), ["pad 1.0.0 1.0.0 checksum"]);
    assert_eq!(after(r#""sum""#, r#""sum", "hasInstallScript": true"#).unwrap(), ["pad 1.0.0 1.0.0 script"]);
    assert_eq!(after(r#""sum""#, r#""sum", "bin": {"git": "x.js"}"#).unwrap(), ["pad 1.0.0 1.0.0"]);
    assert_eq!(after(": 3", ": 2").unwrap(), ["other"]);
    assert_eq!(after("}}}", "}"), None);
    assert_eq!(changes(["notes.json", "package-lock.json"], [b"", old.as_bytes()]), None);
}

#[test]
fn yarns_own_patch_of_a_package_is_no_other_source() {
    let file = |version: &str, patch: &str| {
        let resolution =
            format!("typescript@patch:typescript@npm%3A{version}#{patch}::version={version}&hash=1");
        format!(
            "#\n__metadata:\n  version: 8\n\"typescript@patch:a\":\n  version: {version}\n  resolution: \"{resolution}\"\n"
        )
    };
    let builtin = "optional!builtin<compat/typescript>";
    let after = |patch| described("yarn.lock", &file("5.1.0", builtin), &file("5.2.0", patch)).unwrap();
    assert_eq!(after(builtin), ["typescript 5.1.0 5.2.0"]);
    assert_eq!(after("./evil.patch"), ["typescript 5.1.0 5.2.0 source"]);
}
