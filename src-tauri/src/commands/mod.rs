//! The commands that the web view can invoke. Each makes one call into the engine or the owner crate.

pub mod accounts;
pub mod activity;
pub mod agents;
pub mod cards;
pub mod checks;
pub mod comments;
pub mod desktop;
pub mod diff;
pub mod grants;
pub mod open;
pub mod policy;
pub mod pull_requests;
pub mod repositories;
pub mod runs;
pub mod tasks;

use countersign_journal::Home;
use countersign_model::{Code, Error, Result};
use tauri::AppHandle;

/// Runs `work` on a blocking thread and logs any error. Git, the network, the keychain and dialogs all block,
/// so none of them may run on the window's thread.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let crashed = |_logged_panic| Code::Io.because("Countersign hit an internal error.");
    tauri::async_runtime::spawn_blocking(work).await.map_err(crashed)?.inspect_err(Error::log)
}

/// Opens the home and runs `work` with it on a blocking thread.
async fn in_home<T: Send + 'static>(
    app: AppHandle,
    work: impl FnOnce(&Home) -> Result<T> + Send + 'static,
) -> Result<T> {
    blocking(move || work(&Home::open(&crate::root(&app))?)).await
}
