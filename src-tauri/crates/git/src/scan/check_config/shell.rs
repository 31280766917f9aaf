//! What a shell command starts: package scripts, targets and files. Nothing is run to find out.

use countersign_model::text::is_one_of;

/// Words that stand before the program.
const WRAPPERS: &str = "! { if then else elif do while until exec env time timeout nice command npx bunx cross-env \
                        xvfb-run uv poetry pdm pipenv bundle run -- c8 nyc";
const SHELLS: &str = "sh bash zsh dash source .";
const INTERPRETERS: &str = "node tsx ts-node zx deno bun python python3 ruby perl";
const CONFIG_OPTIONS: &str = "-c --config --config-file --rcfile --project --require --import";
const INSTALL_SCRIPTS: [&str; 4] = ["preinstall", "install", "postinstall", "prepare"];
const WORKSPACE_WORDS: &str =
    "-w -ws -r -F --workspace --workspaces --recursive --filter workspace workspaces";

/// One thing that a shell command runs or refers to.
pub enum ShellCall {
    /// Later calls are in this folder.
    ChangeFolder(String),
    /// A script of `package.json`. A name can end in `*`.
    Script { folder: String, name: String, in_workspaces: bool },
    /// Targets of the first of these files that exists. With none, the default.
    Targets { folder: String, files: Vec<String>, names: Vec<String> },
    /// A path that is started as a program, and so must be executable.
    Program(String),
    /// A file that a shell or an interpreter runs.
    Interpreted { path: String, by_shell: bool },
    /// A file that an option names as the configuration.
    Config(String),
    /// Any word, which may be the name of a tool.
    Word(String),
}

/// Parses a shell script into its calls, in order.
pub fn calls(script: &str) -> Vec<ShellCall> {
    let script = script.replace("\\\n", " ");
    let mut calls = Vec::new();
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    for command in lines.flat_map(|line| line.split([';', '&', '|', '(', ')', '`'])) {
        // Splitting at operators can cut a quotation in two.
        let unquoted =
            || command.split_whitespace().map(|word| word.trim_matches(['"', '\'']).to_owned()).collect();
        let words: Vec<String> = shlex::split(command).unwrap_or_else(unquoted);
        add_calls(&words.iter().map(String::as_str).collect::<Vec<_>>(), &mut calls);
    }
    calls
}

fn add_calls(words: &[&str], calls: &mut Vec<ShellCall>) {
    let is_prefix = |word: &&str| {
        is_one_of(WRAPPERS, word)
            || word.contains('=')
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    };
    let Some(start) = words.iter().position(|word| !is_prefix(word)) else { return };
    match words[start..] {
        ["echo" | "printf", ..] => return,
        ["cd" | "pushd", folder, ..] => return calls.push(ShellCall::ChangeFolder(folder.to_owned())),
        [program, ..] if program.contains('/') => calls.push(ShellCall::Program(program.to_owned())),
        _ => {}
    }
    for (index, &word) in words.iter().enumerate() {
        let name = word.rsplit('/').next().unwrap_or(word);
        let arguments = &words[index + 1..];
        calls.push(ShellCall::Word(name.to_owned()));
        match name {
            // As in `sh -c "npm test"`.
            _ if index > start && word.contains(' ') => {
                add_calls(&word.split_whitespace().collect::<Vec<_>>(), calls);
            }
            "npm" | "pnpm" | "yarn" | "bun" | "turbo" | "lerna" | "nx" | "run-s" | "run-p"
            | "npm-run-all" => {
                add_scripts(name, arguments, calls);
            }
            "make" | "gmake" => calls.push(targets(&["GNUmakefile", "makefile", "Makefile"], arguments)),
            "just" => calls.push(targets(&["justfile", "Justfile", ".justfile"], arguments)),
            _ => calls.extend(word.strip_prefix("npm:").map(|name| script("", name, false))),
        }
        let by_shell = is_one_of(SHELLS, name) && (index == start || name.ends_with("sh"));
        if by_shell || is_one_of(INTERPRETERS, name) {
            let paths = match option(arguments, "-m").filter(|_| name.starts_with("python")) {
                Some(module) => [".py", "/__main__.py"].map(|end| module.replace('.', "/") + end).to_vec(),
                None => operands(arguments).find(|it| *it != "run").map(str::to_owned).into_iter().collect(),
            };
            calls.extend(paths.into_iter().map(|path| ShellCall::Interpreted { path, by_shell }));
        }
    }
    // Only a file with an extension: `-c` means other things to shells and compilers.
    let configs = CONFIG_OPTIONS.split(' ').filter_map(|name| option(words, name));
    let is_source = |path: &&str| [".c", ".cc", ".cpp"].iter().any(|end| path.ends_with(end));
    calls.extend(
        configs.filter(|path| path.contains('.') && !is_source(path)).map(|it| ShellCall::Config(it.into())),
    );
}

fn add_scripts(program: &str, arguments: &[&str], calls: &mut Vec<ShellCall>) {
    let own = arguments.split(|word| *word == "--").next().unwrap_or_default();
    let folder = option(own, "--prefix -C --dir --cwd").unwrap_or_default();
    let in_workspaces = matches!(program, "turbo" | "lerna" | "nx")
        || own.iter().any(|word| is_one_of(WORKSPACE_WORDS, word.split('=').next().unwrap_or(word)));
    // A word that is no script, such as `run`, finds none.
    for word in operands(own).filter(|word| *word != folder) {
        let names = match word {
            "ci" | "install" | "i" if !own.contains(&"run") => INSTALL_SCRIPTS.to_vec(),
            "t" => vec!["test"],
            name => vec![name],
        };
        calls.extend(names.into_iter().map(|name| script(folder, name, in_workspaces)));
    }
}

fn script(folder: &str, name: &str, in_workspaces: bool) -> ShellCall {
    ShellCall::Script { folder: folder.to_owned(), name: name.to_owned(), in_workspaces }
}

fn targets(usual_files: &[&str], arguments: &[&str]) -> ShellCall {
    let folder = option(arguments, "-C --directory");
    let file = option(arguments, "-f --file --justfile");
    let is_target = |word: &&str| {
        ![folder, file].contains(&Some(*word))
            && !word.contains(['=', '>', '$'])
            && word.parse::<u32>().is_err()
    };
    let files = file.map_or(usual_files.to_vec(), |file| vec![file]);
    ShellCall::Targets {
        folder: folder.unwrap_or_default().to_owned(),
        files: files.into_iter().map(str::to_owned).collect(),
        names: operands(arguments).filter(is_target).map(str::to_owned).collect(),
    }
}

fn operands<'a>(arguments: &[&'a str]) -> impl Iterator<Item = &'a str> {
    arguments.iter().copied().filter(|word| !word.starts_with('-'))
}

/// Returns the value of the first of these options, written after a space or an equals sign.
fn option<'a>(words: &[&'a str], names: &str) -> Option<&'a str> {
    words.iter().enumerate().find_map(|(index, word)| match word.split_once('=') {
        Some((name, value)) => is_one_of(names, name).then_some(value),
        None => words.get(index + 1).copied().filter(|_| is_one_of(names, word)),
    })
}
