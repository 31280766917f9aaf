//! Opens a card's checkout in the owner's editor, or in a terminal.

use std::{
    env,
    ffi::OsString,
    io::Read,
    path::{Path, PathBuf},
    process::Stdio,
    thread,
};

use countersign_engine::{clone, compose::MAX_EDITED_BYTES};
use countersign_git::{delta::file_at, diff, store::Store};
use countersign_journal::Home;
use countersign_model::{Code, ProposalId, Result, path::RepoPath, proposal::Proposal, text};
use countersign_system::{os, settings::Settings};

/// The editors that are looked for, in this order, with the arguments that open a file at a line.
const EDITORS: [(&str, &str); 11] = [
    ("code", "--goto {file}:{line}"),
    ("cursor", "--goto {file}:{line}"),
    ("codium", "--goto {file}:{line}"),
    ("zed", "{file}:{line}"),
    ("subl", "{file}:{line}"),
    ("idea", "--line {line} {file}"),
    ("kate", "--line {line} {file}"),
    ("gedit", "+{line} {file}"),
    ("gvim", "+{line} {file}"),
    ("mvim", "+{line} {file}"),
    ("emacs", "+{line} {file}"),
];
/// The terminals that are looked for. Each starts in the folder that it is started from, or is told of it.
const TERMINALS: [(&str, &str); 8] = [
    ("xdg-terminal-exec", ""),
    ("x-terminal-emulator", ""),
    ("gnome-terminal", "--working-directory {folder}"),
    ("konsole", "--workdir {folder}"),
    ("xfce4-terminal", "--working-directory {folder}"),
    ("kitty", ""),
    ("alacritty", ""),
    ("xterm", ""),
];

/// Opens the checkout's copy of a file, at the line that is `line` on the card.
pub fn open_editor(home: &Home, id: ProposalId, path: &str, line: u32) -> Result<()> {
    let card: Proposal = home.journal.get(&id)?;
    let folder = checkout_root(home, &card)?;
    let file = file_in(&folder, path)?;
    let store = Store::of(home, card.repository_id)?;
    let on_card = store.text(file_at(&store, home.journal.version_of(&card)?.tree, path)?)?;
    let line = line.max(1) as usize;
    let line = match (on_card, read_text(&file, path)) {
        (Some(on_card), Ok(now)) => {
            let [on_card, now] =
                [&*String::from_utf8_lossy(&on_card), &now].map(|text| text.replace("\r\n", "\n"));
            diff::follow(on_card.as_bytes(), now.as_bytes(), line - 1..line).0.start + 1
        }
        _ => line,
    };

    let named = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| env::var(name).ok());
    let preferred: Vec<_> = named
        .filter_map(|command| EDITORS.into_iter().find(|(name, _)| program_name(&command) == Some(name)))
        .collect();
    let mut command =
        chosen(Settings::read(home.root())?.editor, &[&preferred[..], &EDITORS].concat(), "editor")?;
    if !command.contains("{file}") {
        command += " {file}";
    }
    start(&command, &folder, &[("{file}", file.into()), ("{line}", line.to_string().into())])
}

pub fn open_terminal(home: &Home, id: ProposalId) -> Result<()> {
    let folder = checkout_root(home, &home.journal.get(&id)?)?;
    let known: &[_] =
        if cfg!(target_os = "macos") { &[("open", "-a Terminal {folder}")] } else { &TERMINALS };
    start(&chosen(Settings::read(home.root())?.terminal, known, "terminal")?, &folder, &[])
}

/// Returns the checkout's copy of a text file, so that the window can tell what the owner's editor has changed.
pub fn checkout_text(home: &Home, id: ProposalId, path: &str) -> Result<String> {
    read_text(&file_in(&checkout_root(home, &home.journal.get(&id)?)?, path)?, path)
}

/// Reads a file of a checkout. `path` is what to call it.
fn read_text(file: &Path, path: &str) -> Result<String> {
    let mut content = String::new();
    match os::open_regular_file(file)?.take(MAX_EDITED_BYTES as u64 + 1).read_to_string(&mut content) {
        Ok(length) if length <= MAX_EDITED_BYTES => Ok(content),
        _ => Err(Code::InvalidArgument
            .because(format!("{} is not UTF-8 text of at most 8 MiB.", text::quoted(path)))
            .hint("To put its changes on a card, propose the checkout.")),
    }
}

fn checkout_root(home: &Home, card: &Proposal) -> Result<PathBuf> {
    let (repository, change_set) =
        (home.journal.get(&card.repository_id)?, home.journal.get(&card.change_set_id)?);
    clone::checkout_of(&repository, &change_set)?.map(|checkout| checkout.root).ok_or_else(|| {
        Code::NotFound
            .because("This change has no checkout on this machine.")
            .hint("Edit its lines on the card instead.")
    })
}

/// Resolves a path of the checkout. The agent can have made any part of it a link to another of the owner's files.
fn file_in(root: &Path, path: &str) -> Result<PathBuf> {
    let resolved = root.join(path.parse::<RepoPath>()?.as_str()).canonicalize();
    resolved.ok().filter(|file| *file == root.join(path) && file.is_file()).ok_or_else(|| {
        Code::NotFound
            .because(format!("The checkout has no regular file {}.", text::quoted(path)))
            .hint("It may be on another branch now. Edit the lines on the card instead.")
    })
}

fn program_name(command: &str) -> Option<&str> {
    command.split_whitespace().next()?.rsplit('/').next()
}

/// Returns the command that the owner has set, or else the first known one that is installed.
fn chosen(setting: String, known: &[(&str, &str)], noun: &str) -> Result<String> {
    let installed = || known.iter().find(|(name, _)| os::find_program(name).is_some());
    let set = Some(setting).filter(|setting| !setting.trim().is_empty());
    set.or_else(|| installed().map(|(name, arguments)| format!("{name} {arguments}"))).ok_or_else(|| {
        Code::NotFound.because(format!("No {noun} was found.")).hint("Give its command under Settings.")
    })
}

/// Starts a command in `folder`, and leaves it running. No shell reads it, so a file's name stays one argument.
fn start(command: &str, folder: &Path, values: &[(&str, OsString)]) -> Result<()> {
    let failed = |why: String| {
        Code::InvalidSettings
            .because(format!("{} did not start: {why}.", text::quoted(command)))
            .hint("Correct the command under Settings.")
    };
    let words = shlex::split(command).unwrap_or_default();
    let [program, arguments @ ..] = &words[..] else {
        return Err(failed("a quote is not closed".to_owned()));
    };
    if program.contains('/') && !program.starts_with('/') {
        return Err(failed("a relative path would name a program in the checkout".to_owned()));
    }
    let values = [values, &[("{folder}", folder.into())]].concat();
    let mut process = os::program(program);
    process.args(arguments.iter().map(|argument| filled(argument, &values)));
    os::in_own_session(process.current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null()));
    let mut child = process.spawn().map_err(|error| failed(error.to_string()))?;
    thread::spawn(move || child.wait());
    Ok(())
}

/// Fills in the placeholders of an argument. A value is not searched for more of them.
fn filled(argument: &str, values: &[(&str, OsString)]) -> OsString {
    let mut result = OsString::new();
    for part in argument.split_inclusive('}') {
        match values.iter().find_map(|(name, value)| Some((part.strip_suffix(name)?, value))) {
            Some((before, value)) => result.extend([before.as_ref(), value.as_os_str()]),
            None => result.push(part),
        }
    }
    result
}
