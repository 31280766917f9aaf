//! Rules that go by a file's name and mode. A renamed file is judged on both names.

use countersign_model::{
    file::{Entry, FileChange, Mode},
    finding::{Finding, Rule},
};

use super::hidden_characters;

/// Each rule, with its patterns in the syntax of [`matches_any`], and its message.
const PATH_RULES: [(Rule, &str, &str); 8] = [
    (
        Rule::Ci,
        "/.github/workflows/ /.github/actions/ /.gitea/workflows/ /.forgejo/workflows/ /action.yml /action.yaml \
         *.gitlab-ci.yml /.gitlab/ci/ /.circleci/ /.buildkite/ /.woodpecker/ /.woodpecker.y* /.drone.yml \
         /.travis.yml /.cirrus.yml /appveyor.yml /.appveyor.yml /.semaphore/ /.teamcity/ /.tekton/ jenkinsfile \
         jenkinsfile.* azure-pipelines*.yml /.azure-pipelines/ /bitbucket-pipelines.yml cloudbuild.y* buildspec.y*",
        "This changes CI, which runs with the repository's secrets once it is pushed.",
    ),
    (
        Rule::GitConfig,
        ".githooks/ .git-hooks/ githooks/ git-hooks/ .husky/ .huskyrc* .lefthook/ lefthook.* .lefthook.* \
         .pre-commit-config.y* .overcommit.yml .simple-git-hooks.* .cargo-husky/",
        "This changes git hooks, which run on the machines of those who commit.",
    ),
    (Rule::GitConfig, ".gitattributes", "This changes how git stores, shows and merges files."),
    (Rule::GitConfig, "/.gitmodules", "This changes where submodules are fetched from."),
    (Rule::GitConfig, "/.lfsconfig", "This changes where Git LFS sends and fetches content."),
    (
        Rule::Codeowners,
        "/codeowners /.github/codeowners /.gitlab/codeowners /.gitea/codeowners /.forgejo/codeowners \
         /docs/codeowners",
        "This changes who must review changes.",
    ),
    (
        Rule::AgentConfig,
        "agents.md agents.override.md claude.md claude.local.md gemini.md .claude/ .codex/ .agents/ .cursor/ \
         .gemini/ .windsurf/ .continue/ .roo/ .kiro/ .junie/ .opencode/ .clinerules/ .cursorrules .windsurfrules \
         .mcp.json .vscode/mcp.json opencode.json* .aider.conf.yml /.github/copilot-instructions.md \
         /.github/instructions/ /.github/prompts/ /.github/agents/ /.github/skills/",
        "This changes what coding agents are told, or are allowed to run.",
    ),
    (
        Rule::Dependencies,
        "package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml bun.lock* \
         deno.json* deno.lock .npmrc .yarnrc* cargo.toml cargo.lock go.mod go.sum pyproject.toml setup.py setup.cfg \
         requirements*.txt pipfile pipfile.lock poetry.lock uv.lock pdm.lock gemfile gemfile.lock *.gemspec \
         composer.json composer.lock pom.xml build.gradle build.gradle.kts gradle.lockfile libs.versions.toml \
         *.csproj packages.lock.json directory.packages.props package.swift package.resolved podfile podfile.lock \
         pubspec.yaml pubspec.lock mix.exs mix.lock flake.nix flake.lock vcpkg.json conanfile.*",
        "This file decides which dependencies are installed.",
    ),
];

const TEST_PATTERNS: &str = "test/ tests/ __tests__/ spec/ test_*.py *_test.py *_test.go *_test.rs tests.rs *_spec.rb \
                     *_test.rb *_test.exs *_test.dart *_test.cc *.test.js *.test.jsx *.test.mjs *.test.ts \
                     *.test.tsx *.spec.js *.spec.jsx *.spec.ts *.spec.tsx";

pub fn findings(file: &FileChange) -> Vec<Finding> {
    let mut found = Vec::new();
    for (rule, patterns, message) in PATH_RULES {
        // The finding names the file as the diff lists it.
        if matches_any(patterns, &file.path) {
            found.push(Finding::in_file(rule, file, message));
        } else if let Some(old) = file.old_path.as_ref().filter(|old| matches_any(patterns, old)) {
            let message = format!("Renamed from {old}: t{}", &message[1..]);
            found.push(Finding::in_file(rule, file, message));
        }
    }
    let is_executable = |side: Option<Entry>| side.is_some_and(|side| side.mode == Mode::Executable);
    if is_executable(file.new) && !is_executable(file.old) {
        found.push(Finding::in_file(Rule::Executable, file, "This file becomes executable."));
    }
    match &file.old_path {
        None if file.new.is_none() && matches_any(TEST_PATTERNS, &file.path) => {
            found.push(Finding::in_file(Rule::DeletedTest, file, "This test file is deleted."));
        }
        Some(old) if matches_any(TEST_PATTERNS, old) && !matches_any(TEST_PATTERNS, &file.path) => {
            let message = format!("This was the test file {old}, and no longer has a test's name.");
            found.push(Finding::in_file(Rule::DeletedTest, file, message));
        }
        _ => {}
    }
    if let Some(what) = file.new.and(hidden_characters::find_hidden(&file.path)) {
        found.push(Finding::in_file(Rule::HiddenCharacters, file, format!("This file's name holds {what}.")));
    }
    found
}

/// Whether `path` matches one of the space-separated `patterns`, ignoring case.
///
/// A pattern is anchored at the root if it starts with `/`, and matches a whole folder if it ends with one. A
/// `*` is any part of a file's name. Compiling this many globs would take longer than the whole scan.
pub(super) fn matches_any(patterns: &str, path: &str) -> bool {
    let path = format!("/{}/", path.to_ascii_lowercase());
    let file = &path[..path.len() - 1];
    let name = file.rsplit('/').next().unwrap_or_default();
    patterns.split(' ').any(|pattern| {
        let anchored = pattern.starts_with('/');
        match pattern.split_once('*') {
            Some((start, end)) => {
                let subject = if anchored { file } else { name };
                subject.strip_prefix(start).is_some_and(|rest| rest.ends_with(end) && !rest.contains('/'))
            }
            None if anchored && pattern.ends_with('/') => path.starts_with(pattern),
            None if anchored => file == pattern,
            None if pattern.ends_with('/') => {
                path.match_indices(pattern).any(|(at, _)| path[..at].ends_with('/'))
            }
            None => file.strip_suffix(pattern).is_some_and(|folder| folder.ends_with('/')),
        }
    })
}
