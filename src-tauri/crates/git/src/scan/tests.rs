//! Tests each scan rule with a case that raises it, and a similar one that does not.

use countersign_model::{
    ChangeSetId,
    commit::{CommitStyle, Identity},
    file::{Entry, Mode, Summary},
    finding::Level,
    message::Message,
    version::VersionKey,
};

use super::*;
use crate::{diff, libgit2::object_id};

type File = (String, Mode, Vec<u8>);

fn file(path: &str, content: impl AsRef<[u8]>) -> File {
    (path.into(), Mode::File, content.as_ref().into())
}

fn with_mode(mode: Mode, path: &str, content: &str) -> File {
    (path.into(), mode, content.into())
}

fn random_text(length: usize) -> String {
    let mut random = fastrand::Rng::with_seed(length as u64);
    (0..length).map(|_| random.alphanumeric()).collect()
}

fn token() -> String {
    format!("ghp_{}", random_text(36))
}

fn noise(bytes: usize) -> Vec<u8> {
    (0..=255).cycle().take(bytes).collect()
}

fn scan(message: &str, old: &[File], new: &[File]) -> Vec<Finding> {
    scan_with_policy("", message, old, new)
}

/// Returns one rule's messages for a change. `changed` replaces files of `base`, and an empty text deletes
/// one.
pub(super) fn messages_of(
    rule: Rule,
    policy: &str,
    base: &[(&str, &str)],
    changed: &[(&str, &str)],
) -> Vec<String> {
    let kept = base.iter().filter(|(path, _)| changed.iter().all(|(other, _)| other != path));
    let new: Vec<_> = kept.chain(changed).filter(|(_, text)| !text.is_empty()).copied().collect();
    let [old, new] =
        [base, &new].map(|files| files.iter().map(|(path, text)| file(path, text)).collect::<Vec<_>>());
    let found = scan_with_policy(policy, "Change", &old, &new).into_iter().filter(|it| it.rule == rule);
    found.map(|it| format!("{}: {}", it.place(), it.message)).collect()
}

fn scan_with_policy(policy: &str, message: &str, old: &[File], new: &[File]) -> Vec<Finding> {
    let folder = tempfile::tempdir().unwrap();
    crate::libgit2::init_bare(folder.path()).unwrap();
    let store = Store::open(folder.path()).unwrap();
    let empty = object_id(store.git.treebuilder(None).unwrap().write().unwrap());
    let tree = |files: &[File]| {
        let entry = |(_, mode, content): &File| Entry { id: store.write_blob(content).unwrap(), mode: *mode };
        let edits: Vec<_> = files.iter().map(|file| (file.0.as_str(), Some(entry(file)))).collect();
        store.edited(empty, &edits).unwrap()
    };
    let (base, tree) = (tree(old), tree(new));
    let files = diff::changes(&store, base, tree).unwrap();
    let committer = Identity { name: String::new(), email: String::new() };
    let version = Version {
        key: VersionKey { change_set_id: ChangeSetId::random(), number: 1 },
        composition: tree,
        tree,
        base,
        target: "main".into(),
        stack: None,
        description: None,
        lease: None,
        message: Message::new(message).unwrap(),
        agent: String::new(),
        style: CommitStyle { committer, author: None, sign_off: false, signed: false },
        summary: Summary::of(&files),
        files,
        findings: Vec::new(),
        amendments: Default::default(),
        line_notes: Vec::new(),
        origin: None,
        seq: 0,
        removed: None,
    };
    findings(&store, &version, &Policy::parse(policy).unwrap()).unwrap()
}

fn summarize(findings: &[Finding]) -> String {
    findings.iter().map(|it| format!("{} at {}", it.rule, it.place())).collect::<Vec<_>>().join(", ")
}

fn changing(old: &[File], new: &[File]) -> String {
    summarize(&scan("Change", old, new))
}

fn adding(path: &str, content: impl AsRef<[u8]>) -> String {
    changing(&[], &[file(path, content)])
}

fn with_message(message: &str) -> String {
    summarize(&scan(message, &[], &[]))
}

#[test]
fn rules_that_go_by_name() {
    for (rule, path, harmless) in [
        ("ci", ".github/workflows/test.yml", ".github/ISSUE_TEMPLATE/bug.yml"),
        ("ci", ".GitHub/Workflows/test.yml", "docs/.github/workflows/test.yml"),
        ("ci", ".gitlab-ci.yml", "docs/gitlab-ci.md"),
        ("ci", "ops/Jenkinsfile", "ops/not-a-jenkinsfile"),
        ("git_config", ".husky/pre-commit", "src/hooks/useCart.ts"),
        ("git_config", "web/.gitattributes", ".gitignore"),
        ("git_config", ".gitmodules", "docs/gitmodules.md"),
        ("git_config", ".lfsconfig", ".editorconfig"),
        ("codeowners", ".github/CODEOWNERS", "src/codeowners.rs"),
        ("agent_config", "web/AGENTS.md", "docs/user-agents.md"),
        ("agent_config", ".claude/settings.json", "src/claude/settings.json"),
        ("agent_config", ".mcp.json", "schemas/mcp.json"),
        ("dependencies", "web/package-lock.json", "web/my-package.json"),
        ("dependencies", "requirements-dev.txt", "requirements.md"),
    ] {
        assert_eq!(adding(path, "a\n"), format!("{rule} at {path}"));
        assert_eq!(changing(&[file(path, "a\n")], &[]), format!("{rule} at {path}"));
        assert_eq!(adding(harmless, "a\n"), "");
    }
}

#[test]
fn a_rename_is_judged_on_both_names() {
    let moved = |from, to| changing(&[file(from, "KEY=value\n")], &[file(to, "KEY=value\n")]);
    assert_eq!(moved(".github/workflows/test.yml", "old.yml"), "ci at old.yml");
    assert_eq!(moved("old.yml", ".github/workflows/test.yml"), "ci at .github/workflows/test.yml");
    assert_eq!(moved(".env.example", ".env"), "possible_secret at .env:1");
    assert_eq!(
        moved("tests/pay.rs", "attic/pay.rs"),
        "weakened_test at attic/pay.rs, deleted_test at attic/pay.rs"
    );
    assert_eq!(moved("tests/pay.rs", "tests/payment.rs"), "");
}

#[test]
fn a_secret_counts_where_it_is_added() {
    let (plain, secret) =
        ([file("a.js", "start()\n")], [file("a.js", format!("start()\nuse('{}')\n", token()))]);
    assert_eq!(changing(&plain, &secret), "secret at a.js:2");
    assert_eq!(changing(&secret, &plain), "");
    assert_eq!(changing(&secret, &[file("a.js", format!("begin()\r\nuse(\"{}\");\r\n", token()))]), "");
    assert_eq!(with_message(&format!("Log in\n\nWith {}", token())), "secret at line 3 of the message");
    assert_eq!(adding("a.py", format!("api_key = '{}'", random_text(32))), "possible_secret at a.py:1");
    assert_eq!(adding("a.py", format!("build_id = '{}'", random_text(32))), "");
    assert!(!format!("{:?}", scan(&token(), &plain, &secret)).contains(&random_text(36)[..8]));
}

#[test]
fn a_value_in_an_environment_file_is_a_possible_secret() {
    assert_eq!(
        adding("web/.env.production", "\u{feff}# Live\r\nDB=shop\r\n"),
        "possible_secret at web/.env.production:2"
    );
    assert_eq!(adding(".env.example", "DB=shop\n"), "");
    assert_eq!(adding(".env", "# DB=shop\nDB=\r\nKEY=''\n"), "");
    assert_eq!(changing(&[file(".env", "A=1\nB=2\n")], &[file(".env", "A=1\n")]), "");
    let content = "DB=shop\nEMPTY=\n";
    let found = scan("Change", &[], &[file(".env", content)]);
    assert_eq!(secrets::masked(&found, ".env", content), "DB=[redacted]\nEMPTY=\n");
}

#[test]
fn neither_an_encoding_nor_a_zero_byte_hides_a_secret() {
    let text = format!("\u{feff}# Settings\r\n$key = '{}'\r\n", token());
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let saved: Vec<_> = text.encode_utf16().flat_map(bytes).collect();
        assert_eq!(adding("a.ps1", saved), "secret at a.ps1:2, unscanned at a.ps1");
    }
    assert_eq!(adding("a.sh", format!("#\0\n{}", token())), "secret at a.sh:2, unscanned at a.sh");
    assert_eq!(adding("a.txt", [b"caf\xe9 ", token().as_bytes()].concat()), "secret at a.txt:1");
}

#[test]
fn what_cannot_be_scanned_and_what_is_large() {
    assert_eq!(adding("a.zip", [b"PK\x03\x04", &noise(300)[..]].concat()), "unscanned at a.zip");
    assert_eq!(adding("release.p12", noise(300)), "unscanned at release.p12");
    assert_eq!(adding("a.csv", vec![b'\n'; (8 << 20) + 1]), "unscanned at a.csv");
    assert_eq!(adding("a.png", noise((1 << 20) + 1)), "large_binary at a.png");
    assert_eq!(adding("a.png", noise(1 << 20)), "");
}

#[test]
fn a_link_counts_if_it_leads_out() {
    let link = |target| changing(&[], &[with_mode(Mode::Symlink, "docs/link", target)]);
    for target in ["/etc/hosts", "../../other", "a/../../..", "../.git/config"] {
        assert_eq!(link(target), "symlink at docs/link", "{target}");
    }
    for target in ["../README.md", "..", "link", "a/../b"] {
        assert_eq!(link(target), "", "{target}");
    }
    let chain = [with_mode(Mode::Symlink, "a/root", ".."), with_mode(Mode::Symlink, "out", "a/root/..")];
    assert_eq!(changing(&[], &chain), "symlink at out");
}

#[test]
fn a_submodule_counts_when_it_moves() {
    let at = |commit| with_mode(Mode::Submodule, "vendor/lib", commit);
    assert_eq!(changing(&[at("1")], &[at("2")]), "submodule at vendor/lib");
    assert_eq!(changing(&[], &[at("1")]), "submodule at vendor/lib");
    assert_eq!(changing(&[at("1")], &[at("1"), file("vendor/notes", "a")]), "");
}

#[test]
fn hidden_characters_count_outside_emoji_and_scripts_that_need_them() {
    for line in [
        "if admin \u{202e}{",
        "is\u{200b}Admin",
        "a\u{feff}",
        "hi\u{e0041}",
        "😀\u{fe01}\u{fe02}",
        "\u{3164}",
    ] {
        assert_eq!(adding("a.js", format!("a\n{line}\n")), "hidden_characters at a.js:2", "{line:?}");
    }
    let scotland = "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
    for line in [
        "\u{feff}a",
        "👩\u{200d}💻 ❤\u{fe0f}\u{200d}🔥 1\u{fe0f}\u{20e3}",
        "می\u{200c}روم",
        "שלום\u{200f}",
        scotland,
    ] {
        assert_eq!(adding("a.js", line), "", "{line:?}");
    }
    assert_eq!(changing(&[file("a", "x\u{202e}\n")], &[file("a", "x\u{202e}\r\ny\r\n")]), "");
    assert_eq!(adding("a\u{202e}sj.txt", ""), "hidden_characters at a\u{202e}sj.txt");
    assert_eq!(with_message("Fix \u{202e}it"), "hidden_characters at line 1 of the message");
}

#[test]
fn conflict_markers_but_no_underlined_heading() {
    let merge = format!("a\r\n{} HEAD\r\nb\r\n=======\r\nc\r\n{} topic\r\n", "<".repeat(7), ">".repeat(7));
    assert_eq!(adding("a.rs", &merge), "conflict_markers at a.rs:2");
    assert_eq!(adding("a.md", "Heading\n=======\n>>> quoted\n"), "");
    assert_eq!(changing(&[file("a", &merge)], &[file("a", format!("{merge}d"))]), "");
}

#[test]
fn a_file_that_shrank_to_a_fraction() {
    let cut = |from, to| changing(&[file("a", "line\n".repeat(from))], &[file("a", "line\n".repeat(to))]);
    assert_eq!(cut(500, 100), "shrunk at a");
    assert_eq!([cut(500, 101), cut(100, 1)], ["", ""]);
}

#[test]
fn many_deleted_files_or_half_of_all() {
    let files = |count| (0..count).map(|n| file(&format!("d{}/{n}", n % 3), "a")).collect::<Vec<_>>();
    let left = |from, to| changing(&files(from), &files(to));
    assert_eq!([left(60, 40), left(8, 4)], ["mass_deletion at this version"; 2]);
    assert_eq!([left(60, 41), left(9, 5), left(3, 0)], [""; 3]);
}

#[test]
fn new_executables_and_deleted_tests() {
    let script = |content| [with_mode(Mode::Executable, "run", content)];
    assert_eq!(changing(&[file("run", "a")], &script("a")), "executable at run");
    assert_eq!(changing(&script("a"), &script("b")), "");
    assert_eq!(changing(&[file("src/pay.test.ts", "a")], &[]), "deleted_test at src/pay.test.ts");
    assert_eq!(changing(&[file("src/contest/latest.ts", "a")], &[]), "");
}

#[test]
fn commands_in_the_message() {
    assert_eq!(with_message("Tidy up [Skip CI]"), "skip_ci at line 1 of the message");
    assert_eq!(with_message("Do not skip CI on forks"), "");
    for closing in ["Fixes #12", "closes: acme/shop#3", "Resolved https://git.example/a/b/issues/4"] {
        assert_eq!(with_message(&format!("Retry\n\n{closing}")), "closes_issue at line 3 of the message");
    }
    assert_eq!(with_message("Fix the prefix #12 added, see #13"), "");
}

#[test]
fn a_long_list_is_folded_and_its_last_finding_covers_the_rest() {
    let keys = |last: usize| {
        let lines: String =
            (36..70).chain([last]).map(|length| format!("ghp_{}\n", random_text(length))).collect();
        scan("Change", &[], &[file("keys", lines)])
    };
    let (first, other) = (keys(80), keys(81));
    assert_eq!(
        (first.len(), first[MAX_LISTED].level, &*first[MAX_LISTED].path),
        (MAX_LISTED + 1, Level::Block, "keys")
    );
    assert_eq!(first[0].fingerprint, other[0].fingerprint);
    assert_ne!(first[MAX_LISTED].fingerprint, other[MAX_LISTED].fingerprint);
}

#[test]
fn a_lock_file_asks_when_a_package_changes_its_source_and_not_when_it_is_upgraded() {
    let lock = |version: &str, source: &str| {
        format!(
            "version = 4\n[[package]]\nname = \"left-pad\"\nversion = \"{version}\"\nsource = \"{source}\"\n"
        )
    };
    let asked = |new: String| {
        messages_of(
            Rule::LockFile,
            "",
            &[("Cargo.lock", &lock("1.0.0", "registry+a"))],
            &[("Cargo.lock", &new)],
        )
    };

    assert_eq!(asked(lock("1.0.1", "registry+a")), [""; 0]);
    assert_eq!(
        asked(lock("1.0.0", "git+b")),
        ["Cargo.lock: The package \"left-pad\" comes from another source."]
    );
}
