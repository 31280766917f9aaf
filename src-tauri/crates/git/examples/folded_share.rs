//! How many lines of each commit a card leaves to read: `folded_share GIT_DIR COMMIT…`.

use std::{env, path::Path, time::Instant};

use countersign_git::{diff, store::Store};
use countersign_model::{Code, ObjectId, Result};

fn main() -> Result<()> {
    let [git_dir, commits @ ..] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err(Code::InvalidArgument.because("Give a repository's git directory, and full commit ids."));
    };
    let store = Store::open(Path::new(git_dir))?;
    for commit in commits {
        let commit: ObjectId = commit.parse()?;
        let Some(&parent) = store.parents(commit)?.first() else { continue };
        let files = diff::changes(&store, parent, commit)?;
        let start = Instant::now();
        let folds = diff::folds(&store, &files)?;
        let lines: u32 = files.iter().map(|file| file.additions + file.deletions).sum();
        let to_read: u32 = folds.files.iter().map(|file| file.to_read).sum();
        let (moves, replacements) = (folds.moves.len(), folds.replacements.len());
        let took = start.elapsed().as_millis();
        println!(
            "{} {to_read} of {lines} to read; {moves} moves, {replacements} replacements; {took} ms",
            commit.short()
        );
    }
    Ok(())
}
