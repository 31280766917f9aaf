//! Starts a store from the clone's own objects, so that linking does not download them again.

use std::{fs, io, path::Path};

use countersign_git::{checkout::Checkout, store::Store};
use countersign_model::{ObjectId, Result};

/// Creates the store. Returns `tracked` if the store now holds it with all of its history.
pub fn create_store(path: &Path, checkout: &Checkout, tracked: Option<ObjectId>) -> Result<Option<ObjectId>> {
    let store = Store::create(path)?;
    let Some(tracked) = tracked.filter(|_| has_all_objects(&checkout.git_dir)) else { return Ok(None) };
    if hard_link(&checkout.git_dir.join("objects"), &path.join("objects")).is_ok()
        && store.has_commit(tracked)
    {
        store.keep(tracked)?;
        return Ok(Some(tracked));
    }
    // Another file system, or a repack under way. Start again, or a partial copy would look complete.
    fs::remove_dir_all(path)?;
    Store::create(path)?;
    Ok(None)
}

/// Adds the clone's objects to a store that is being rebuilt. Returns `tracked` as [`create_store`] does.
pub fn refill(store: &Store, checkout: &Checkout, tracked: Option<ObjectId>) -> Result<Option<ObjectId>> {
    if has_all_objects(&checkout.git_dir)
        && let Err(error) = hard_link(&checkout.git_dir.join("objects"), &store.path().join("objects"))
    {
        tracing::debug!(%error, "the rest of the objects come from the remote");
    }
    // A file that the two share is damaged in the clone as well.
    store.quarantine_corrupt_files()?;
    let complete = store.complete(tracked.as_slice(), None)?.into_iter().next();
    complete.iter().try_for_each(|commit| store.keep(*commit))?;
    Ok(complete)
}

/// Returns false for shallow and partial clones, and those with alternates, which lack some of their objects.
fn has_all_objects(git_dir: &Path) -> bool {
    let packs = fs::read_dir(git_dir.join("objects/pack")).into_iter().flatten().flatten();
    let partial = packs
        .into_iter()
        .any(|file| file.path().extension().is_some_and(|extension| extension == "promisor"));
    !partial && ["shallow", "objects/info/alternates"].iter().all(|name| !git_dir.join(name).exists())
}

/// Hard-links the objects. Packs come last, since a repack moves loose objects into them.
fn hard_link(from: &Path, to: &Path) -> io::Result<()> {
    let loose = (0..=u8::MAX).map(|byte| format!("{byte:02x}"));
    for folder in loose.chain(["pack".to_owned()]).filter(|folder| from.join(folder).is_dir()) {
        fs::create_dir_all(to.join(&folder))?;
        for file in fs::read_dir(from.join(&folder))? {
            let file = file?;
            let is_pack = folder == "pack";
            let wanted = file
                .path()
                .extension()
                .map_or(!is_pack, |extension| extension == "pack" || extension == "idx");
            let link = to.join(&folder).join(file.file_name());
            if wanted && file.file_type()?.is_file() && !link.exists() {
                fs::hard_link(file.path(), link)?;
            }
        }
    }
    Ok(())
}
