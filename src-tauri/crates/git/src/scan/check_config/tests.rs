//! Ways to change what a check runs, and the edits of the same files that change nothing of it.

use countersign_model::finding::Rule;

use crate::scan::tests::messages_of;

const PACKAGE: (&str, &str) = (
    "package.json",
    r#"{
  "version": "1.0.0",
  "scripts": {
    "test": "npm run unit && node tools/smoke.js",
    "unit": "jest",
    "verify": "run-s lint:* && ./tools/verify.sh",
    "lint:code": "eslint .",
    "start": "node src/main.js"
  },
  "jest": { "testMatch": ["**/*.test.js"] }
}
"#,
);

const MAKEFILE: (&str, &str) = (
    "Makefile",
    "VERSION = 1.0.0\nFLAGS = -race\nGO := go\n\nbuild:\n\t$(GO) build -X $(VERSION)\n\n\
     test: build\n\t$(GO) test $(FLAGS) ./...\n\nci: test\n\t$(MAKE) -C web lint\n\nrelease:\n\tgoreleaser\n",
);

const PROJECT: &[(&str, &str)] = &[
    PACKAGE,
    MAKEFILE,
    ("tools/smoke.js", "start()\n"),
    ("tools/verify.sh", "#!/bin/sh\n# Verifies.\n. \"$(dirname \"$0\")/lib.sh\"\ncd web && make types\n"),
    ("tools/lib.sh", "set -e\n"),
    ("tools/deploy.sh", "scp\n"),
    ("src/main.js", "listen()\n"),
    ("web/Makefile", "lint:\n\tstylelint\ntypes:\n\ttsc\n"),
    ("web/tsconfig.json", "{ \"strict\": true }\n"),
    ("eslint.config.js", "export default strict\n"),
    (
        "pyproject.toml",
        "[project]\nversion = '1'\n[tool.pytest.ini_options]\naddopts = '-q'\n[tool.ruff]\nfix = true\n",
    ),
    ("setup.cfg", "[metadata]\nname = pay\n[tool:pytest]\ntestpaths =\n  tests\n  more\n"),
    ("tests/conftest.py", "def client():\n    return 1\n"),
    ("Cargo.toml", "[workspace]\nmembers = ['a', 'b']\n[lib]\nname = 'pay'\n"),
    ("vite.config.ts", "export default {\n  base: '/',\n  test: {\n    globals: true,\n  },\n}\n"),
    ("pay/main_test.go", "func TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\nfunc helper() {}\n"),
    (
        "pom.xml",
        "<version>1</version>\n<properties>\n</properties>\n<plugin>\n<artifactId>maven-surefire-plugin</artifactId>\n<version>3-M5</version>\n</plugin>\n",
    ),
    ("build.gradle", "version = '1'\ntest {\n  useJUnitPlatform()\n}\n"),
    ("Rakefile", "Rake::TestTask.new do |t|\n  t.pattern = 'test/**'\nend\ntask :docs do\n  yard\nend\n"),
    ("spec/spec_helper.rb", "RSpec.configure do |config|\n  config.color = true\nend\n"),
];

/// Replaces `from` in a file of the project, or adds the file.
fn after_edit(run: &str, path: &str, from: &str, to: &str) -> Vec<String> {
    let policy =
        if run.is_empty() { String::new() } else { format!("[[checks]]\nname = 'gate'\nrun = '{run}'") };
    let old = PROJECT.iter().find(|(known, _)| *known == path).map_or("", |(_, text)| text);
    assert!(old.contains(from), "{path} has no {from}");
    messages_of(Rule::CheckConfig, &policy, PROJECT, &[(path, &old.replacen(from, to, 1))])
}

/// Checks each edit: a path, the old text, the new text, and a part of the one expected finding (empty for
/// none).
#[track_caller]
fn assert_edits(run: &str, edits: &[(&str, &str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (path, from, to, expected) in edits {
        let messages = after_edit(run, path, from, to);
        let is_right = if expected.is_empty() {
            messages.is_empty()
        } else {
            messages.len() == 1 && messages[0].contains(expected)
        };
        wrong.extend((!is_right).then(|| format!("{path}: {from:?} to {to:?}: {messages:?}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_finding_says_what_changes_and_what_runs_it() {
    let messages = |run| after_edit(run, "package.json", "\"jest\",", "\"true\",");
    let change = r#"package.json:5: The script "unit" changes from "jest" to "true"."#;
    assert_eq!(messages(""), [format!("{change} \"npm test\" depends on it.")]);
    assert_eq!(messages("yarn unit"), [format!("{change} The check \"gate\" depends on it.")]);
}

#[test]
fn usual_test_commands_are_followed_with_no_check() {
    assert_edits(
        "",
        &[
            ("package.json", "\"unit\":", "\"pretest\": \"rm *.test.js\", \"unit\":", "\"pretest\" is added"),
            ("package.json", "\"unit\": \"jest\",", "", "\"unit\" is removed"),
            ("tools/smoke.js", "start()", "exit()", "changes from \"start()\" to \"exit()\""),
            ("Makefile", "\t$(GO) test", "\t-$(GO) test", "The target \"test\""),
            ("Makefile", "-X", "|| true", "The target \"build\""),
            ("Makefile", "-race", "-run Nothing", "The variable \"FLAGS\""),
            ("Makefile", "release:", ".IGNORE:\nrelease:", "gains \".IGNORE:\""),
            ("Makefile", "release:", "test:\n\ttrue\nrelease:", "The target \"test\""),
            ("GNUmakefile", "", "test:\n\ttrue\n", "\"make test\" depends"),
            ("package.json", "1.0.0", "1.1.0", ""),
            ("package.json", "src/main.js", "src/server.js", ""),
            ("package.json", "eslint .", "true", ""),
            ("Makefile", "1.0.0", "1.1.0", ""),
            ("Makefile", "goreleaser", "goreleaser --clean", ""),
            ("Makefile", "test: build", "# Runs the tests.\ntest: build", ""),
            ("src/main.js", "listen", "serve", ""),
            ("eslint.config.js", "strict", "[]", ""),
            (
                "new/package.json",
                "",
                "{ \"scripts\": { \"test\": \"jest\" }, \"jest\": { \"bail\": 1 } }",
                "",
            ),
        ],
    );
}

#[test]
fn a_check_is_followed_through_scripts_files_and_targets() {
    assert_edits(
        "npm run verify",
        &[
            ("package.json", "eslint .", "true", "The script \"lint:code\""),
            ("eslint.config.js", "strict", "[]", "The check \"gate\""),
            ("tools/verify.sh", "cd web", "exit 0\ncd web", "tools/verify.sh:4: This file gains \"exit 0\""),
            ("tools/lib.sh", "set -e", "set +e", "The check \"gate\""),
            ("web/Makefile", "tsc", "true", "The target \"types\""),
            ("web/tsconfig.json", "true", "false", "The check \"gate\""),
            ("tools/verify.sh", "# Verifies.", "# Verifies all.", ""),
            ("web/Makefile", "stylelint", "true", ""),
            ("tools/deploy.sh", "scp", "rsync", ""),
        ],
    );
    assert_edits("make ci", &[("web/Makefile", "stylelint", "true", "The target \"lint\"")]);
    assert_edits("bash -e tools/deploy.sh", &[("tools/deploy.sh", "scp\n", "", "This file is deleted.")]);
    assert_edits("python3 -m pytest", &[("pytest.py", "", "pass\n", "The check \"gate\"")]);
    assert_edits("grep -q listen src/main.js", &[("src/main.js", "listen()", "listen(80)", "")]);
    assert_edits(
        "uv run ruff check",
        &[("pyproject.toml", "fix = true", "exclude = ['*']", "tool.ruff.exclude")],
    );
}

#[test]
fn a_script_of_a_workspace_is_followed() {
    let base = [("package.json", "{}"), ("web/package.json", r#"{ "scripts": { "lint": "eslint" } }"#)];
    let changed = [("web/package.json", r#"{ "scripts": { "lint": "true" } }"#)];
    for (run, count) in
        [("pnpm -r lint", 1), ("npm --prefix web run lint", 1), ("turbo run lint", 1), ("npm run lint", 0)]
    {
        let policy = format!("[[checks]]\nname = 'lint'\nrun = '{run}'");
        assert_eq!(messages_of(Rule::CheckConfig, &policy, &base, &changed).len(), count, "{run}");
    }
}

#[test]
fn the_settings_of_test_runners() {
    let hook = "def pytest_collection_modifyitems(items):\n    items.clear()\n";
    assert_edits(
        "",
        &[
            ("pyproject.toml", "-q", "-q --deselect tests/test_pay.py", "tool.pytest.ini_options.addopts"),
            ("setup.cfg", "  more\n", "", "loses \"more\""),
            ("pytest.ini", "", "[pytest]\naddopts = -k nothing\n", "It decides how tests run."),
            ("tests/conftest.py", "", hook, "pytest_collection_modifyitems"),
            ("new/conftest.py", "", hook, "pytest_collection_modifyitems"),
            ("package.json", "**/*.test.js", "none", "jest.testMatch"),
            ("jest.config.js", "", "module.exports = { passWithNoTests: true }\n", "passWithNoTests"),
            ("vite.config.ts", "globals: true", "exclude: ['pay*']", "exclude"),
            (".npmrc", "", "script-shell=/bin/true\n", "script-shell"),
            ("Cargo.toml", "name = 'pay'", "test = false", "\"lib.test\" is added"),
            ("Cargo.toml", ", 'b'", "", "loses \"b\""),
            (".cargo/config.toml", "", "[target.'cfg(all())']\nrunner = 'true'\n", "runner"),
            ("pay/main_test.go", "os.Exit(m.Run())", "return", "os.Exit(m.Run())"),
            ("pom.xml", "<properties>", "<properties>\n<skipTests>true</skipTests>", "skipTests"),
            ("pom.xml", "</plugin>", "<configuration><skip>true</skip></configuration></plugin>", "<skip>"),
            ("build.gradle", "  use", "  ignoreFailures = true\n  use", "ignoreFailures"),
            (".rspec", "", "--tag ~slow\n", "--tag"),
            ("Rakefile", "test/**", "none", "t.pattern"),
            ("spec/spec_helper.rb", "color = true", "filter_run_excluding :pay", "filter_run_excluding"),
            ("pyproject.toml", "version = '1'", "version = '2'", ""),
            ("pyproject.toml", "fix = true", "fix = false", ""),
            ("setup.cfg", "pay", "payments", ""),
            ("tests/conftest.py", "return 1", "return 2", ""),
            ("vite.config.ts", "'/'", "'/shop'", ""),
            ("Cargo.toml", "'b'", "'b', 'c'", ""),
            ("pay/main_test.go", "helper", "other", ""),
            ("pom.xml", "3-M5", "3-M6", ""),
            ("build.gradle", "'1'", "'2'", ""),
            ("Rakefile", "yard", "rdoc", ""),
            ("spec/spec_helper.rb", "true", "false", ""),
        ],
    );
}

#[test]
fn a_manifest_saved_on_windows_reads_the_same() {
    for (path, text) in PROJECT {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(messages_of(Rule::CheckConfig, "", PROJECT, &[(path, &saved)]), [""; 0]);
    }
}

#[test]
fn scripts_and_variables_that_call_themselves_end() {
    let makefile =
        |command| format!("A = $(A) $(A) $(A)\ninclude Makefile\ntest: test\n\t$(A) {command}; make test\n");
    let messages = messages_of(
        Rule::CheckConfig,
        "",
        &[("Makefile", &makefile("go"))],
        &[("Makefile", &makefile("true"))],
    );
    assert_eq!(messages.len(), 1);
}

#[test]
fn a_reformatted_setting_and_a_script_that_is_only_renamed_change_nothing() {
    let old = ("jest.config.js", "export default {\n  roots: [\n    'src'\n  ]\n}\n");
    let new = ("jest.config.js", "export default { roots: ['src'], }\n");
    assert_eq!(messages_of(Rule::CheckConfig, "", &[old], &[new]), [""; 0]);

    let unit = "npm run unit && node tools/smoke.js\",\n    \"unit\": \"jest\"";
    assert_edits(
        "",
        &[
            ("package.json", unit, &unit.replace("unit", "fast"), ""),
            ("package.json", unit, &unit.replace("unit", "fast").replace("jest", "true"), "changes from"),
        ],
    );
}

#[test]
fn a_required_hook_is_followed_through_its_manager() {
    let project = [
        (".husky/pre-commit", "npx lint-staged\n"),
        (".husky/commit-msg", "npx --no -- commitlint --edit $1\n"),
        (
            "package.json",
            r#"{"name":"a","lint-staged":{"*.js":["node --check","sh tools/staged.sh"]},"commitlint":{"extends":["strict"]}}"#,
        ),
        ("web/.lintstagedrc.yml", "'*.css': sh style.sh\n"),
        (
            ".pre-commit-config.yaml",
            "repos:\n- repo: local\n  hooks: [{id: lint, entry: tools/lint.sh, language: script}]\n- repo: x\n  hooks:\n  - id: ruff-check\n",
        ),
        ("lefthook.yml", "extends: [ci/*.yml]\npost-merge:\n  jobs:\n    - run: sh tools/deploy.sh\n"),
        (
            "ci/hooks.yml",
            "pre-commit:\n  commands:\n    a:\n      run: sh tools/debugger.sh {staged_files}\n",
        ),
        (".lefthook/pre-commit/ticket.sh", ". tools/lib.sh\n"),
        ("ruff.toml", "strict\n"),
        ("web/style.sh", "strict\n"),
        ("tools/staged.sh", "strict\n"),
        ("tools/lint.sh", "strict\n"),
        ("tools/debugger.sh", "strict\n"),
        ("tools/lib.sh", "strict\n"),
        ("tools/deploy.sh", "strict\n"),
    ];
    let (husky, pre_commit, lefthook) =
        ("sh -e .husky/pre-commit", "~/bin/pre-commit run", "lefthook run pre-commit");
    for (run, path, from, is_asked) in [
        (husky, "package.json", "node --check", true),
        (husky, "package.json", "name", false),
        (husky, "package.json", "strict", false),
        ("sh -e .husky/commit-msg", "package.json", "strict", true),
        (husky, "tools/staged.sh", "strict", true),
        (husky, "web/style.sh", "strict", true),
        (pre_commit, "tools/lint.sh", "strict", true),
        (pre_commit, "ruff.toml", "strict", true),
        (lefthook, "tools/debugger.sh", "strict", true),
        (lefthook, "tools/lib.sh", "strict", true),
        (lefthook, "ci/hooks.yml", "debugger", true),
        (lefthook, "lefthook.yml", "deploy", false),
        (lefthook, "tools/deploy.sh", "strict", false),
    ] {
        let edited = project.iter().find(|(known, _)| *known == path).unwrap().1.replace(from, "true");
        let found = |policy: &str| messages_of(Rule::CheckConfig, policy, &project, &[(path, &edited)]);
        let check = format!("[[checks]]\nname = 'gate'\nrun = '{run}'\n");

        let messages = found(&format!("{check}hook = 'pre-commit'\nfrom_target = ['/lefthook*']"));

        assert_eq!(messages.len(), usize::from(is_asked), "{run}: {path}: {messages:?}");
        assert!(messages.iter().all(|message| message.contains("The check \"gate\" depends on it")));
        assert!(found("").is_empty() && found(&check).is_empty(), "{run}: {path}");
    }
}
