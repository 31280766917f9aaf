//! Recognises the usual spellings of a push, or of opening a pull request. This guards against habit, not intent.

use countersign_model::text::is_one_of;

use super::shell;

/// Words that stand before the program, and may have options of their own.
const WRAPPERS: &str = "! { if then elif else do while until command builtin exec env time timeout gtimeout nice \
                        nohup setsid stdbuf sudo doas xargs caffeinate";
const SHELLS: &str = "sh bash zsh dash ksh fish";
/// The programs that are looked for behind a wrapper.
const PROGRAMS: &str = "git gh glab hub tea countersign eval echo printf grep rg";
/// The options before a subcommand that take the next word as their value.
const WITH_VALUE: &str =
    "-C -c --git-dir --work-tree --namespace --config-env -R --repo -P --prefix --home --socket";
const MAX_NESTED_SHELLS: usize = 5;

pub fn publishes(script: &str) -> bool {
    runs(script, 0, &|program, operands| {
        matches!(
            (program, operands),
            ("git" | "hub", ["push" | "send-pack", ..] | ["subtree" | "lfs", "push", ..])
                | ("hub", ["pull-request", ..])
                | ("gh" | "glab" | "tea", ["pr" | "mr" | "pulls", "create" | "new", ..])
        )
    })
}

/// Through a socket, a push proposes too.
pub fn proposes(script: &str) -> bool {
    publishes(script)
        || runs(script, 0, &|program, operands| {
            matches!((program, operands), ("countersign", ["propose", ..]))
        })
}

/// Whether the script runs a command that `is_wanted`, given its program's name and its words other than options.
fn runs(script: &str, depth: usize, is_wanted: &dyn Fn(&str, &[&str]) -> bool) -> bool {
    let nested = |script: &str| depth < MAX_NESTED_SHELLS && runs(script, depth + 1, is_wanted);
    shell::commands(script).iter().any(|words| {
        let Some((program, arguments)) = unwrapped(words) else { return false };
        match program {
            "eval" => nested(&arguments.join(" ")),
            _ if is_one_of(SHELLS, program) => {
                let mut from_flag =
                    arguments.iter().skip_while(|it| !(it.starts_with('-') && it.ends_with('c')));
                from_flag.nth(1).is_some_and(|script| nested(script))
            }
            _ => !arguments.iter().any(|it| it == "--help") && is_wanted(program, &operands(arguments)),
        }
    })
}

/// Returns the program's name and arguments, past variables and wrappers.
fn unwrapped(words: &[String]) -> Option<(&str, &[String])> {
    let mut is_wrapped = false;
    for (index, word) in words.iter().enumerate().filter(|(_, word)| !word.contains('=')) {
        let name = word.rsplit('/').next().unwrap_or(word);
        is_wrapped |= is_one_of(WRAPPERS, name);
        if !is_wrapped || is_one_of(PROGRAMS, name) || is_one_of(SHELLS, name) {
            return Some((name, &words[index + 1..]));
        }
    }
    None
}

fn operands(arguments: &[String]) -> Vec<&str> {
    let mut operands = Vec::new();
    let mut rest = arguments.iter();
    while let Some(word) = rest.next() {
        if is_one_of(WITH_VALUE, word) {
            rest.next();
        } else if !word.starts_with('-') {
            operands.push(word.as_str());
        }
    }
    operands
}
