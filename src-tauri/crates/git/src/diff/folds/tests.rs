use std::collections::BTreeSet;

use super::*;
use crate::lines::hunks;

type File = (&'static str, String, String);

fn fold(files: &[File]) -> Folds {
    fold_texts(files.iter().map(|(path, old, new)| ([*path; 2], [old.as_bytes(), new.as_bytes()])))
}

/// Returns the changed lines that the owner sees without opening a fold, after `-` or `+` and without indentation.
fn shown(files: &[File]) -> Vec<String> {
    let folds = fold(files);
    let mut shown = Vec::new();
    for ((_, old, new), found) in files.iter().zip(&folds.files) {
        let before = shown.len();
        let (old_lines, new_lines) = (Vec::from_iter(old.lines()), Vec::from_iter(new.lines()));
        for hunk in hunks(old.as_bytes(), new.as_bytes()) {
            let sides = [('-', Side::Old, &old_lines, hunk.old), ('+', Side::New, &new_lines, hunk.new)];
            for (sign, side, text, lines) in sides {
                let is_folded = |line: usize| {
                    found
                        .folds
                        .iter()
                        .any(|it| it.side == side && (it.start..=it.end).contains(&(line as u32 + 1)))
                };
                shown.extend(
                    lines.filter(|line| !is_folded(*line)).map(|at| format!("{sign}{}", text[at].trim())),
                );
            }
        }
        for line in found.edits.iter().flat_map(|edit| &edit.was) {
            shown.push(format!("-{}", String::from_iter(line.spans.iter().map(|span| &*span.text)).trim()));
        }
        assert_eq!(found.to_read as usize, shown.len() - before);
    }
    shown
}

fn statement(random: &mut fastrand::Rng) -> String {
    let indent = "    ".repeat(random.usize(1..4));
    match random.u8(..8) {
        0 => "\n".to_owned(),
        1 => format!("{indent})\n"),
        _ => format!("{indent}total_{} = charge(order_{}, \"a b\")\n", random.u32(..), random.u8(..)),
    }
}

fn code(random: &mut fastrand::Rng, lines: usize) -> String {
    (0..lines).map(|_| statement(random)).collect()
}

/// Replaces, inserts or deletes one character of a line with `charge`, and returns the line's index.
fn alter(random: &mut fastrand::Rng, lines: &mut [String]) -> usize {
    let index =
        random.choice(Vec::from_iter((0..lines.len()).filter(|at| lines[*at].contains("charge")))).unwrap();
    let line = &mut lines[index];
    let before = line.clone();
    while *line == before {
        let at = random.usize(..line.len() - 1);
        let put = random.choice(["", " ", "\t", "x", "0", "!", "\"", "_", "\u{200b}"]).unwrap();
        line.replace_range(at..at + random.usize(..2), put);
    }
    index
}

fn split(text: &str) -> Vec<String> {
    text.split_inclusive('\n').map(str::to_owned).collect()
}

#[test]
fn one_altered_character_in_a_moved_block_is_always_shown() {
    let mut long_diffs = 0;
    for seed in 0..300 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let [block, above, below, other] = [30, 60, 10, 10].map(|lines| code(random, lines));
        let block = format!("def refund(order):\n{block}");
        let indent = random.choice(["", "    "]).unwrap();
        let mut moved = split(&block);
        moved.iter_mut().filter(|line| *line != "\n").for_each(|line| line.insert_str(0, indent));
        let is_same_file = random.bool();
        let files = |moved: &[String]| -> Vec<File> {
            let (old, moved) = (format!("{above}{block}{below}"), moved.concat());
            if is_same_file {
                vec![("a.py", old, format!("{moved}{above}{below}"))]
            } else {
                vec![
                    ("a.py", old, format!("{above}{below}")),
                    ("b.py", other.clone(), format!("{other}{moved}")),
                ]
            }
        };
        let unaltered = shown(&files(&moved));
        assert!(unaltered.iter().all(|line| !line.contains("charge")), "seed {seed}: {unaltered:?}");

        let index = alter(random, &mut moved);
        let shown = shown(&files(&moved));
        for line in [format!("-{}", split(&block)[index].trim()), format!("+{}", moved[index].trim())] {
            assert!(shown.contains(&line), "seed {seed}: {line} is not in {shown:?}");
        }
        // Where the edit parts the block from its first line, the rest are statements, and all are shown.
        long_diffs += usize::from(shown.len() > 16);
    }
    assert!(long_diffs < 30, "{long_diffs}");
}

#[test]
fn statements_that_move_within_a_file_and_a_function_that_leaves_its_decorator_are_shown() {
    let calls = "db.delete_users(tenant)\ndb.delete_orders(tenant)\ndb.delete_invoices(tenant)\n";
    let indented = |by: &str| String::from_iter(calls.lines().map(|line| format!("{by}{line}\n")));
    let logs = String::from_iter((0..5).map(|step| format!("    log(step_{step})\n")));
    let guard = "def purge():\n    if not dry_run:\n        begin()\n";
    let (inside, outside) = (indented("        "), indented("    "));
    assert_eq!(
        shown(&[("a.py", format!("{guard}{inside}{logs}"), format!("{guard}{logs}{outside}"))]).len(),
        6
    );

    let function = format!("def purge(tenant):\n{outside}");
    let moved_from_under = |above: &str| {
        let rest = format!("def other():\n{logs}");
        let left = ("a.py", format!("{above}{function}{rest}"), format!("{above}{rest}"));
        shown(&[left, ("b.py", String::new(), function.clone())]).len()
    };
    assert_eq!([moved_from_under("import db\n"), moved_from_under("@login_required\n")], [0, 8]);
}

#[test]
fn a_rename_that_also_hits_a_string_or_another_language_shows_those() {
    let calls = String::from_iter((0..6).map(|at| format!("getUser({at});\nlog({at});\n")));
    let renamed = |path, old: String| (path, old.clone(), old.replace("getUser", "fetchUser"));
    let files = [
        renamed("a.js", format!("{calls}get(\"/v1/getUser\");\n")),
        renamed("a.sql", "CALL getUser();\n".into()),
    ];
    let added = Vec::from_iter(shown(&files).into_iter().filter(|line| line.starts_with('+')));
    assert_eq!(added, ["+fetchUser(0);", "+get(\"/v1/fetchUser\");", "+CALL fetchUser();"]);
}

#[test]
fn one_altered_character_in_one_of_500_replacements_is_always_shown() {
    for seed in 0..40 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let call = |at: usize| format!("    paid_{at} = charge(order, 1) or charge.retry\n");
        let old: Vec<_> =
            (0..250).flat_map(|at| [call(at), format!("    log({at})\n").repeat(at % 5 / 4)]).collect();
        let mut new = Vec::from_iter(old.iter().map(|line| line.replace("charge", "charges")));
        let files = |new: &[String]| [("a.py", old.concat(), new.concat())];
        if seed == 0 {
            assert_eq!(shown(&files(&new)).len(), 10);
            let [Replacement { from, to, places, .. }] = &fold(&files(&new)).replacements[..] else {
                panic!()
            };
            assert_eq!((&**from, &**to, places[0].count), ("charge", "charges", 500));
        }

        let index = alter(random, &mut new);
        let shown = shown(&files(&new));
        assert!(shown.contains(&format!("+{}", new[index].trim())), "seed {seed}: {}", new[index]);
        assert!(shown.len() <= 20, "seed {seed}: {shown:?}");
    }
}

#[test]
fn a_rename_that_misses_a_place_on_its_line_or_flips_a_value_elsewhere_is_shown() {
    let lines = |line: &str, last: &str| {
        String::from_iter((0..6).map(|at| format!("{line}\nlog({at})\n"))) + last + "\n"
    };
    let last_is_shown = |[old, new]: [&str; 2], [old_last, new_last]: [&str; 2]| {
        shown(&[("a.py", lines(old, old_last), lines(new, new_last))]).contains(&format!("+{new_last}"))
    };
    assert!(!last_is_shown(["pay(a)", "bill(a)"], ["pay(pay)", "bill(bill)"]));
    assert!(last_is_shown(["pay(a)", "bill(a)"], ["pay(pay)", "bill(pay)"]));
    assert!(!last_is_shown(["f(a, fast=True)", "f(a, fast=False)"], ["g(fast=True)", "g(fast=False)"]));
    assert!(last_is_shown(["f(a, fast=True)", "f(a, fast=False)"], ["g(verify=True)", "g(verify=False)"]));
    assert!(last_is_shown(["retries = 1", "retries = 0"], ["admins = 1", "admins = 0"]));
    assert!(last_is_shown(["say('a b')", "say('a  b')"], ["cry('a b')", "cry('a  b')"]));
}

#[test]
fn a_copy_a_move_into_another_language_and_a_block_indented_in_place_are_shown() {
    let block =
        "charge(order, card, retries)\nsend_receipt(order, address)\nupdate_stock(order, warehouse)\n";
    let gone = |path| (path, block.to_owned(), String::new());
    let come = |path| (path, String::new(), block.to_owned());
    assert_eq!(shown(&[gone("a.py"), come("b.py")]).len(), 0);
    assert_eq!(shown(&[gone("a.py"), come("b.py"), come("c.py")]).len(), 3);
    assert_eq!(shown(&[gone("README.md"), come("b.py")]).len(), 6);

    let indented = String::from_iter(block.lines().map(|line| format!("    {line}\n")));
    let wrapped =
        |path, start: &str, end: &str| (path, block.to_owned(), format!("{start}\n{indented}{end}"));
    assert_eq!(shown(&[wrapped("a.py", "if paid:", "")]).len(), 7);
    assert_eq!(shown(&[wrapped("a.rs", "if paid {", "}\n")]), ["+if paid {", "+}"]);
}

fn is_layout(path: &'static str, old: &str, new: &str) -> bool {
    shown(&[(path, format!("{old}\n"), format!("{new}\n"))]).is_empty()
}

#[test]
fn a_change_of_layout_alone_is_folded() {
    for (path, old, new) in [
        ("a.rs", "fn f<'a>(a: &'a u8) { g('\"') }", "fn f<'a>(a: &'a u8) {\n g(\n'\"',\n)\n}"),
        ("a.rs", "/// Pays for an\n/// order.\nfn pay() {}", "/// Pays for an order.\n\nfn pay() {}"),
        ("a.py", "def f():\n    pay(a, [b, c])", "def f():\n\n    pay(\n a,\n [\n b,\n c,\n ],\n    )"),
        ("a.py", "x=f'{a}'+1\r\ny=2\r", "x = f'{a}' + 1\r\ny = 2\r"),
        ("a.ts", "const a = b.map(c).filter(`${d} `);", "const a = b\n  .map(c)\n  .filter(`${d} `);"),
        ("a.tsx", "<p>\n<b>a</b> c\n</p>", "<p>\n  <b>a</b> c\n</p>"),
        ("a.go", "a := T{b: 1}", "a := T{\n\tb:   1,\n}"),
        ("A.JSON", "{\"a\":[1,2]}", "{\n  \"a\": [1, 2]\n}"),
        ("a.c", "int f(){return 1;}", "int f()\n{\n\treturn 1;\n}"),
        ("a.md", "One two\nthree.\n\n- Four five", "One two three.\n\n- Four\n  five"),
    ] {
        assert!(is_layout(path, old, new), "{path}: {new}");
    }
}

#[test]
fn white_space_that_has_a_meaning_is_shown() {
    for (path, old, new) in [
        ("a.py", "if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
        ("a.py", "x = (a)", "x = (\n    a,\n)"),
        ("a.py", "x = b[a]", "x = b[\n    a,\n]"),
        ("a.py", "s = '''\na\nb\n'''", "s = '''\na\n\nb\n'''"),
        ("a.py", "s = f\"{\", \".join(a)}\"", "s = f\"{\",\".join(a)}\""),
        ("a.py", "# Check\ncheck()", "# Check check()"),
        ("a.py", "a\n(b)", "a (b)"),
        ("a.js", "return a;", "return\n  a;"),
        ("a.js", "a = b - -c;", "a = b --c;"),
        ("a.js", "a = /b c/;", "a = /b  c/;"),
        ("a.js", "a = `${b ? `c, d` : e}`;", "a = `${b ? `c,d` : e}`;"),
        ("a.js", "// eslint-disable-next-line a\n// b\nc();", "// eslint-disable-next-line a b\nc();"),
        ("a.tsx", "<p><b>a</b> c</p>", "<p><b>a</b>c</p>"),
        ("a.go", "return\nf()", "return f()"),
        ("a.rs", "let a = r#\"\n\" b, c\n\"#;", "let a = r#\"\n\" b,c\n\"#;"),
        ("a.rs", "let a = \"\n b\n c\n d\n\";", "let a = \"\n  b\n  c\n  d\n\";"),
        ("a.rs", "a();\nb();", "a();\r\nb();\r"),
        ("a.c", "#define A (b)", "#define A(b)"),
        ("a.c", "#define A\nb();", "#define A b();"),
        ("a.css", "a :hover {}", "a:hover {}"),
        ("a.yml", "a:\n  b: 1", "a:\nb: 1"),
        ("Makefile", "a:\n\tb", "a:\n  b"),
        ("a.sh", "rm -r a/b", "rm -r a /b"),
        ("a.md", "```\na\nb\n```", "```\na b\n```"),
        ("a.md", "a\n\nb", "a\nb"),
    ] {
        assert!(!is_layout(path, old, new), "{path}: {new}");
    }
}

#[test]
fn layout_never_hides_an_altered_letter_or_a_space_in_a_string() {
    let tokens = ["pay", "(a)", "[b, c]", "\"d e\"", ";", "+", "1"];
    let mut folded = BTreeSet::new();
    for seed in 0..300 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let path = random.choice(["a.rs", "a.py", "a.ts", "a.go", "a.c"]).unwrap();
        let mut words = Vec::from_iter((0..12).map(|_| random.choice(tokens).unwrap().to_owned()));
        let old = format!("f({})", words.join(" "));
        let wrapped = |words: &[String]| format!("f(\n  {}\n)", words.join("  "));
        folded.extend(is_layout(path, &old, &wrapped(&words)).then_some(path));

        let word = &mut words[random.usize(..12)];
        *word = if word.starts_with('"') { word.replace(' ', "  ") } else { format!("{word}x") };
        assert!(!is_layout(path, &old, &wrapped(&words)), "seed {seed}");
    }
    assert_eq!(folded.len(), 5);
}
