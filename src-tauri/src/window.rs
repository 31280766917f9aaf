//! The one window. Closing it ends its web view, and the tray opens a new one.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use countersign_core::{ProposalId, settings::Settings};
use serde::Serialize;
use specta::Type;
use tauri::{
    AppHandle, LogicalSize, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Window,
    WindowEvent,
};
use tauri_specta::Event;

use crate::{
    exit::{self, Exit},
    root, settings, tray,
};

const LABEL: &str = "main";
/// At login the panel may start after the app.
const WAIT_FOR_PANEL: Duration = Duration::from_secs(5);

/// What outlives a window.
struct Kept {
    size: LogicalSize<f64>,
    maximized: bool,
    chosen: Option<ProposalId>,
}

static KEPT: Mutex<Kept> =
    Mutex::new(Kept { size: LogicalSize::new(1360.0, 820.0), maximized: false, chosen: None });

fn kept() -> MutexGuard<'static, Kept> {
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The owner chose a card outside the window. A page that is still loading would miss an event, so
/// the page asks which.
#[derive(Clone, Serialize, Type, Event)]
pub struct CardChosen;

pub fn take_chosen() -> Option<ProposalId> {
    kept().chosen.take()
}

pub fn get(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window(LABEL)
}

pub fn has_focus(app: &AppHandle) -> bool {
    get(app).is_some_and(|window| window.is_focused().unwrap_or(false))
}

pub fn create(app: &AppHandle) -> tauri::Result<()> {
    let settings = Settings::read(&root(app)).unwrap_or_default();
    let Kept { size, maximized, .. } = *kept();
    WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("Countersign")
        .inner_size(size.width, size.height)
        .maximized(maximized)
        .min_inner_size(900.0, 600.0)
        .prevent_overflow()
        .theme(settings::native(settings.theme))
        .on_navigation(is_ours)
        .build()?
        .set_zoom(settings::scale(&settings))
}

fn is_ours(url: &Url) -> bool {
    url.scheme() == "tauri" && url.host_str() == Some("localhost")
}

/// On the main thread, so that two requests cannot both find no window.
pub fn raise(app: &AppHandle) {
    let unraised = |error| tracing::warn!(%error, "the window was not raised");
    let handle = app.clone();
    let raise = move || match get(&handle) {
        Some(window) => window.unminimize().and_then(|()| window.set_focus()),
        None => create(&handle),
    };
    app.run_on_main_thread(move || raise().unwrap_or_else(unraised)).unwrap_or_else(unraised);
}

pub fn open_card(app: &AppHandle, proposal: ProposalId) {
    kept().chosen = Some(proposal);
    if let Err(error) = CardChosen.emit(app) {
        tracing::warn!(%error, "the card was not opened");
    }
    raise(app);
}

/// With no icon to click, an app that has no window would be lost.
pub fn raise_unless_in_tray(app: &AppHandle) {
    let (app, began) = (app.clone(), Instant::now());
    thread::spawn(move || {
        while !tray::is_shown(&app) {
            if began.elapsed() > WAIT_FOR_PANEL {
                return raise(&app);
            }
            thread::sleep(Duration::from_millis(250));
        }
    });
}

pub fn on_event(window: &Window, event: &WindowEvent) {
    match event {
        WindowEvent::CloseRequested { api, .. } => {
            keep_size(window);
            if exit::ask_page(window.app_handle(), Exit::CloseWindow) {
                api.prevent_close();
            }
        }
        WindowEvent::Destroyed => exit::set_page_listens(false),
        _ => {}
    }
}

fn keep_size(window: &Window) {
    if let (Ok(size), Ok(scale), Ok(maximized)) =
        (window.inner_size(), window.scale_factor(), window.is_maximized())
    {
        let mut kept = kept();
        kept.maximized = maximized;
        if !maximized {
            kept.size = size.to_logical(scale);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_never_leaves_the_app() {
        assert!(is_ours(&"tauri://localhost/index.html".parse().unwrap()));
        for other in ["https://example.com", "http://localhost", "file:///tmp/a.html", "tauri://example.com"]
        {
            assert!(!is_ours(&other.parse().unwrap()), "{other}");
        }
    }
}
