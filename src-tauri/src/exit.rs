//! Closing the window and quitting. Both ask the page first, because it may hold unsaved text.

use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};
use specta::Type;
use tauri::{
    AppHandle,
    menu::{Menu, MenuItemBuilder},
};
use tauri_specta::Event;

use crate::window;

/// The id of each menu item that quits.
pub const QUIT: &str = "quit";

/// Whether the page will answer an exit request. Each request clears the flag and the page sets it again, so
/// a hung page blocks only the first request.
static PAGE_LISTENS: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    CloseWindow,
    Quit,
}

/// Sent when the owner closes the window or quits. The page asks about unsaved input, and then calls `exit`.
#[derive(Clone, Serialize, Type, Event)]
pub struct ExitRequested(Exit);

pub fn set_page_listens(listens: bool) {
    PAGE_LISTENS.store(listens, Ordering::SeqCst);
}

/// Sends the exit request to the page. Returns false if no page is listening.
pub fn ask_page(app: &AppHandle, how: Exit) -> bool {
    PAGE_LISTENS.swap(false, Ordering::SeqCst) && ExitRequested(how).emit(app).is_ok()
}

pub fn request_quit(app: &AppHandle) {
    if ask_page(app, Exit::Quit) {
        // Make sure that the owner sees the page's confirmation dialog.
        window::raise(app);
    } else {
        perform(app, Exit::Quit);
    }
}

/// Closes the window or quits, without asking the page.
pub fn perform(app: &AppHandle, how: Exit) {
    match how {
        Exit::Quit => app.exit(0),
        Exit::CloseWindow => {
            if let Some(Err(error)) = window::get(app).map(|window| window.destroy()) {
                tracing::warn!(%error, "the window was not closed");
            }
        }
    }
}

/// Replaces the Quit item of the macOS menu bar, because the standard one ends the process without an event.
pub fn replace_standard_quit(app: &AppHandle) -> tauri::Result<()> {
    let menu = Menu::default(app)?;
    if let Some(application) = menu.items()?.first().and_then(|item| item.as_submenu()) {
        application.remove_at(application.items()?.len().saturating_sub(1))?;
        application
            .append(&MenuItemBuilder::with_id(QUIT, "Quit Countersign").accelerator("Cmd+Q").build(app)?)?;
    }
    app.set_menu(menu).map(drop)
}
