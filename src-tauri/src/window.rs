//! The app's only window. Closing it destroys its web view, and the tray opens a new one.

use std::{
    fs::File,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use countersign_engine::place::Place;
use countersign_journal::Lock;
use countersign_model::Error;
use countersign_system::{home_folder::HomeFolder, settings::Settings};
use serde::Serialize;
use specta::Type;
use tauri::{
    AppHandle, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Window, WindowEvent, Wry,
    plugin::TauriPlugin,
};
use tauri_plugin_window_state::StateFlags;
use tauri_specta::Event;

use crate::{exit, exit::Exit, root, settings, tray};

const LABEL: &str = "main";
/// How long to wait for the tray. At login, the panel may start after the app.
const TRAY_TIMEOUT: Duration = Duration::from_secs(5);

/// How many things wait, for the badge of a window that opens later.
static WAITING: AtomicUsize = AtomicUsize::new(0);

/// Locks the slot that holds the place chosen outside the window, until the page asks for it.
fn chosen() -> MutexGuard<'static, Option<Place>> {
    static CHOSEN: Mutex<Option<Place>> = Mutex::new(None);
    CHOSEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Locks the slot that holds [`Lock::Window`].
fn open_lock() -> MutexGuard<'static, Option<File>> {
    static LOCK: Mutex<Option<File>> = Mutex::new(None);
    LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns the plugin that restores the previous window's size.
pub fn size_plugin() -> TauriPlugin<Wry> {
    tauri_plugin_window_state::Builder::new()
        .with_state_flags(StateFlags::SIZE | StateFlags::MAXIMIZED)
        .build()
}

/// Sent when the owner chooses a place outside the window. A page that is still loading would miss the event,
/// so the page fetches it with `take_chosen_place`.
#[derive(Clone, Serialize, Type, Event)]
pub struct PlaceChosen;

pub fn take_chosen() -> Option<Place> {
    chosen().take()
}

pub fn get(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window(LABEL)
}

pub fn has_focus(app: &AppHandle) -> bool {
    get(app).is_some_and(|window| window.is_focused().unwrap_or(false))
}

pub fn create(app: &AppHandle) -> tauri::Result<()> {
    let settings = Settings::read(&root(app)).unwrap_or_default();
    show_in_dock(app, true);
    let window = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("Countersign")
        .inner_size(1360.0, 820.0)
        .min_inner_size(900.0, 600.0)
        .prevent_overflow()
        .theme(settings::native_theme(settings.theme))
        .on_navigation(is_app_url)
        .build()?;
    // The remote is polled more often while this lock is held. Without it, a card's gates are only older.
    let lock = HomeFolder::create(&root(app)).and_then(|home| Lock::Window.try_acquire_past_probes(&home));
    *open_lock() = lock.inspect_err(Error::log).unwrap_or_default();
    show_count(app, WAITING.load(Ordering::Relaxed));
    window.set_zoom(settings::zoom_factor(&settings))?;
    // An app that had no Dock icon does not come to the front by itself.
    if cfg!(target_os = "macos") { window.set_focus() } else { Ok(()) }
}

/// On macOS, gives the app its place in the Dock and the app switcher, or leaves it in the menu bar alone.
pub fn show_in_dock(app: &AppHandle, is_shown: bool) {
    #[cfg(target_os = "macos")]
    {
        use tauri::ActivationPolicy::{Accessory, Regular};
        if let Err(error) = app.set_activation_policy(if is_shown { Regular } else { Accessory }) {
            tracing::warn!(%error, "the Dock icon was not changed");
        }
    }
    #[cfg(not(target_os = "macos"))]
    let _ = (app, is_shown);
}

/// On macOS, shows on the Dock icon how many things wait.
pub fn show_count(app: &AppHandle, waiting: usize) {
    WAITING.store(waiting, Ordering::Relaxed);
    if let Some(window) = get(app).filter(|_| cfg!(target_os = "macos"))
        && let Err(error) = window.set_badge_count(i64::try_from(waiting).ok().filter(|count| *count > 0))
    {
        tracing::warn!(%error, "the Dock's badge was not changed");
    }
}

fn is_app_url(url: &Url) -> bool {
    url.scheme() == "tauri" && url.host_str() == Some("localhost")
}

/// Focuses the window, creating it if needed. This runs on the main thread, so that two requests cannot both
/// create one.
pub fn raise(app: &AppHandle) {
    let log_error = |error| tracing::warn!(%error, "the window was not raised");
    let handle = app.clone();
    let raise = move || match get(&handle) {
        Some(window) => window.unminimize().and_then(|()| window.show()).and_then(|()| window.set_focus()),
        None => create(&handle),
    };
    app.run_on_main_thread(move || raise().unwrap_or_else(log_error)).unwrap_or_else(log_error);
}

pub fn open(app: &AppHandle, place: Place) {
    *chosen() = Some(place);
    if let Err(error) = PlaceChosen.emit(app) {
        tracing::warn!(%error, "the page was not opened");
    }
    raise(app);
}

/// Opens the window if no tray icon appears in time, since the app would otherwise be unreachable.
pub fn raise_unless_in_tray(app: &AppHandle) {
    let app = app.clone();
    let started = Instant::now();
    thread::spawn(move || {
        while !tray::is_shown(&app) {
            if started.elapsed() > TRAY_TIMEOUT {
                return raise(&app);
            }
            thread::sleep(Duration::from_millis(250));
        }
    });
}

pub fn on_event(window: &Window, event: &WindowEvent) {
    match event {
        WindowEvent::CloseRequested { api, .. } if exit::ask_page(window.app_handle(), Exit::CloseWindow) => {
            api.prevent_close();
        }
        WindowEvent::Destroyed => {
            exit::set_page_listens(false);
            *open_lock() = None;
            show_in_dock(window.app_handle(), false);
            #[cfg(target_os = "linux")]
            release_memory(window.app_handle().clone());
        }
        _ => {}
    }
}

/// Frees what the closed window has left. WebKit keeps its network process for the life of the app, and starts
/// another when the next window needs one.
#[cfg(target_os = "linux")]
fn release_memory(app: AppHandle) {
    /// Until the web process has ended, it can ask for a network process again.
    const DELAY: Duration = Duration::from_secs(2);
    thread::spawn(move || {
        thread::sleep(DELAY);
        // No window can open while the main thread does this. It fails only once the app is quitting.
        let _ = app.clone().run_on_main_thread(move || {
            if get(&app).is_none() {
                countersign_system::memory::end_children("WebKitNetworkProcess");
                countersign_system::memory::trim_heap();
            }
        });
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_never_leaves_the_app() {
        assert!(is_app_url(&"tauri://localhost/index.html".parse().unwrap()));
        for other in ["https://example.com", "http://localhost", "file:///tmp/a.html", "tauri://example.com"]
        {
            assert!(!is_app_url(&other.parse().unwrap()), "{other}");
        }
    }
}
