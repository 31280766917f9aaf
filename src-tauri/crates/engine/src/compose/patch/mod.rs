//! The output of `git diff` or `git format-patch`, applied in the store.

mod layout;
mod relative;

use std::{
    collections::{BTreeSet, HashSet},
    fs,
    sync::LazyLock,
};

use countersign_git::{checkout::View, command::Git, diff, diff::raw};
use countersign_journal::Home;
use countersign_model::{Code, Error, Result, file::FileChange, limits, path, regexes, text};
use regex::bytes::Regex;

use self::layout::Prefix;
use super::{Composer, Work, draft::Draft};

/// A parsed diff, or a series of them from a mailbox.
pub struct Patch {
    /// One for each commit of a series.
    diffs: Vec<Diff>,
    messages: Vec<String>,
    /// Every line of the file ended in CRLF, so a carriage return of the content cannot be told apart.
    was_crlf: bool,
}

struct Diff {
    text: Vec<u8>,
    prefix: Prefix,
}

impl Diff {
    fn read(text: Vec<u8>) -> Result<Self> {
        Ok(Self { prefix: layout::read(&text)?, text })
    }
}

impl Patch {
    pub const MAX_BYTES: usize = 100 * 1024 * 1024;

    pub fn parse(home: &Home, saved: &[u8]) -> Result<Self> {
        static HEADER: LazyLock<Regex> =
            LazyLock::new(|| regexes::compile_bytes(r"(?m-u)^(?:diff --git |\+\+\+ )[^\r\n]*(\r?)$"));
        static CRLF: LazyLock<Regex> = LazyLock::new(|| regexes::compile_bytes(r"\r\n"));
        // git would take the padding as part of each name and line. A name's own last space is followed by a tab.
        static PADDED: LazyLock<Regex> =
            LazyLock::new(|| regexes::compile_bytes(r"(?m-u)^--- .* \n\+\+\+ .* \n@@ "));
        if saved.len() > Self::MAX_BYTES {
            return Err(Code::LimitExceeded.because("The patch is larger than 100 MiB."));
        }
        let saved = saved.strip_prefix("\u{feff}".as_bytes()).unwrap_or(saved);
        let header = HEADER.captures(saved).ok_or_else(|| {
            if memchr::memmem::find(saved, b"\x1b[").is_some() {
                return invalid(layout::COLOURED);
            }
            invalid("holds no diff. It is empty, has indented lines, or was saved as UTF-16 or with CR line endings")
        })?;
        let was_crlf = !header[1].is_empty();
        let mut text = if was_crlf { CRLF.replace_all(saved, b"\n").into_owned() } else { saved.to_vec() };
        if PADDED.is_match(&text) {
            return Err(invalid(DAMAGED_HEADER));
        }
        if !text.ends_with(b"\n") {
            text.push(b'\n');
        }
        if !text.starts_with(b"From ") {
            return Ok(Self { diffs: vec![Diff::read(text)?], messages: Vec::new(), was_crlf });
        }

        let scratch = home.scratch()?;
        let git = || Git::query(scratch.path());
        let file = |name: &str| scratch.path().join(name);
        let count = git().args(["mailsplit", "--keep-cr", "-o."]).input(text).answer()?;
        let mut patch = Self { diffs: Vec::new(), messages: Vec::new(), was_crlf };
        let count = count
            .and_then(|count| count.parse::<u32>().ok())
            .ok_or_else(|| invalid("is a damaged mailbox"))?;
        for number in 1..=count {
            let mail = fs::File::open(file(&format!("{number:04}")))?;
            let headers = git()
                .args(["mailinfo", "-b", "--encoding=UTF-8", "message", "diff"])
                .stdin(mail)
                .answer()?
                .unwrap_or_default();
            let subject = headers.lines().find_map(|line| line.strip_prefix("Subject: ")).unwrap_or_default();
            let body = fs::read(file("message"))?;
            let diff = fs::read(file("diff"))?;
            patch.messages.push(format!("{subject}\n\n{}", text::readable(&body)).trim().to_owned());
            // A cover letter has a message and no diff.
            let diff = Diff::read(diff)?;
            patch.diffs.extend(HEADER.is_match(&diff.text).then_some(diff));
        }
        Ok(patch)
    }

    /// Returns the messages of a series, one after the other. A plain diff has none.
    pub fn message(&self) -> Option<String> {
        (!self.messages.is_empty()).then(|| self.messages.join("\n\n"))
    }
}

impl Draft<'_> {
    pub fn apply(&mut self, patch: &Patch) -> Result<()> {
        let scratch = self.home.scratch()?;
        let store = self.store;
        // Objects wait outside the store until they are known to be within the limits.
        let objects = scratch.path().join("objects");
        fs::create_dir_all(objects.join("info"))?;
        fs::write(
            objects.join("info/alternates"),
            store.path().join("objects").as_os_str().as_encoded_bytes(),
        )?;
        let git = || {
            store
                .command()
                .env("GIT_INDEX_FILE", scratch.path().join("index"))
                .env("GIT_OBJECT_DIRECTORY", &objects)
        };
        git().args(["read-tree", &self.tree.to_string()]).run()?;
        let mut trees = vec![self.tree];
        for diff in &patch.diffs {
            limits::ensure_within(declared_sizes(&diff.text))?;
            let applied = git()
                .args(["apply", "--cached", "--whitespace=nowarn", diff.prefix.option()])
                .input(diff.text.clone())
                .output()?;
            if !applied.status.success() {
                return Err(apply_error(&String::from_utf8_lossy(&applied.stderr), patch.was_crlf));
            }
            let tree_id = git().args(["write-tree", "--missing-ok"]).run()?;
            let patched = String::from_utf8_lossy(&tree_id).trim().parse()?;
            let changes = raw::between(git(), self.tree, patched)?;
            let paths = changes.iter().map(|change| path::escape(&change.path));
            limits::ensure_within(paths.zip(raw::sizes(git(), &changes)?))?;
            trees.push(patched);
        }
        let wanted: String = trees[1..].iter().map(|tree| format!("{tree}\n")).collect();
        store.copy_in(git(), format!("{wanted}^{}\n", self.tree))?;
        for (diff, step) in patch.diffs.iter().zip(trees.windows(2)) {
            if !added_files_match_index(&diff.text, &diff::changed(store, step[0], step[1])?) {
                return Err(if patch.was_crlf { invalid(CRLF_LOST) } else { altered_content() });
            }
        }
        self.repeat(self.tree, trees[trees.len() - 1])
    }
}

impl Composer<'_> {
    /// Refuses the work of a patch that seems to count its paths from a folder below the root.
    pub fn ensure_from_root(&self, work: &Work, checkout: Option<&View>, started_in: &str) -> Result<()> {
        let base = self.store.parents(work.commit)?.first().copied().unwrap_or(work.target.tip);
        relative::ensure_from_root(&self.store, (base, work.commit), checkout, started_in)
    }
}

/// Lists each file of a diff, with its size where a binary one states it. Compressed, a few lines can hold
/// gigabytes.
fn declared_sizes(diff: &[u8]) -> impl Iterator<Item = (String, u64)> {
    static FILE: LazyLock<Regex> = LazyLock::new(|| {
        regexes::compile_bytes(
            r"(?m-u)^diff --git .* \x22?(?:[a-z]/)?(.*?)\x22?\n(?:(?:old|new|index|similarity|rename|copy) .*\n)*(?:GIT binary patch\nliteral ([0-9]{1,19})$)?",
        )
    });
    FILE.captures_iter(diff).map(|file| {
        let bytes = file.get(2).and_then(|digits| str::from_utf8(digits.as_bytes()).ok()?.parse().ok());
        (path::escape(&file[1]), bytes.unwrap_or(0))
    })
}

/// Returns whether each added file has the content that its `index` line names. A new file has no context
/// that could fail to match, so this is its only check.
fn added_files_match_index(diff: &[u8], made: &[FileChange]) -> bool {
    static INDEX: LazyLock<Regex> =
        LazyLock::new(|| regexes::compile_bytes(r"(?m-u)^index ([0-9a-f]+)\.\.([0-9a-f]+)(?: [0-7]+)?$"));
    let lines: Vec<_> = INDEX.captures_iter(diff).map(|line| line.extract::<2>().1).collect();
    // A later part of the diff can change the file again.
    let changed_again: HashSet<_> = lines.iter().map(|[old, _]| *old).collect();
    let made: BTreeSet<_> =
        made.iter().filter_map(|file| Some(file.new?.id.to_string().into_bytes())).collect();
    let is_made = |id: &[u8]| made.range(id.to_vec()..).next().is_some_and(|whole| whole.starts_with(id));
    let mut added = lines.iter().filter(|[old, _]| old.iter().all(|digit| *digit == b'0'));
    added.all(|[_, new]| is_made(new) || changed_again.contains(new))
}

fn altered_content() -> Error {
    invalid("adds a file whose content is not what its index line names. Copying it or a textconv filter has changed it")
        .hint("Make it with `git diff --binary --no-textconv --output=FILE`. If you wrote or edited it by hand, delete its index lines.")
}

const CRLF_LOST: &str =
    "was saved with CRLF line endings, which has changed the lines of a file that has CRLF itself";
const DAMAGED_HEADER: &str =
    "has a damaged file header. Copying it may have added colour codes, no-break spaces or trailing spaces";

/// Turns the error output of `git apply` into an error.
fn apply_error(stderr: &str, was_crlf: bool) -> Error {
    let first = stderr
        .lines()
        .find_map(|line| line.strip_prefix("error: ").or(line.strip_prefix("fatal: ")))
        .unwrap_or_default();
    let first = text::one_line(&text::shortened(first, 200));
    if ["invalid path", "beyond a symbolic link"].iter().any(|words| stderr.contains(words)) {
        Code::InvalidPath.because(format!("The patch names a path that it may not: {first}."))
    } else if first.is_empty() || first.starts_with("invalid mode") {
        // On some damaged headers, git aborts with no error line.
        invalid(DAMAGED_HEADER)
    } else if first.ends_with("does not exist in index") {
        invalid(&format!(
            "does not apply: {first}. It is out of date, or was made in a folder with --relative"
        ))
    } else if was_crlf {
        invalid(&format!("does not apply ({first}). It is out of date, or it {CRLF_LOST}"))
    } else {
        invalid(&format!("does not apply: {first}"))
    }
}

fn invalid(why: &str) -> Error {
    Code::InvalidPatch.because(format!("The patch {why}."))
}
