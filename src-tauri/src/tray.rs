//! The tray icon: the number of things that wait, a menu that opens each, and a switch that pauses all grants.

use std::thread;

use countersign_engine::{inbox::Inbox, place::Place};
use countersign_journal::Home;
use countersign_model::{Result, text};
use tauri::{
    AppHandle, Wry,
    image::Image,
    menu::{CheckMenuItemBuilder, Menu, MenuBuilder, MenuEvent, MenuItemBuilder},
    tray::{MouseButton, TrayIconBuilder, TrayIconEvent},
};

use crate::{
    exit,
    exit::QUIT,
    news::{News, Topic},
    notification, root, window,
};

const ID: &str = "countersign";
const OPEN: &str = "open";
const PAUSE: &str = "pause";
const RESUME: &str = "resume";
/// The most items in the menu. A longer menu runs off a small screen.
const MAX_LISTED: usize = 15;

macro_rules! icons {
    ($($name:literal)*) => { [$(include_bytes!(concat!("../../icons/tray/", $name, ".png"))),*] };
}

/// The icons, indexed by how many things wait. Many Linux panels show no title, so the count is drawn
/// on the icon.
#[cfg(not(target_os = "macos"))]
const ICONS: [&[u8]; 11] = icons!("0" "1" "2" "3" "4" "5" "6" "7" "8" "9" "many");
#[cfg(target_os = "macos")]
const ICONS: [&[u8]; 1] = icons!("template");

/// The state that the tray displays.
#[derive(Default, PartialEq)]
pub struct Contents {
    /// Each thing that waits, with its label.
    waiting: Vec<(Place, String)>,
    grants_paused: bool,
}

impl Contents {
    pub fn read(home: &Home) -> Result<Self> {
        Ok(Self { waiting: Inbox::waiting(&home.journal)?, grants_paused: home.journal.grants_paused()? })
    }
}

pub fn create(app: &AppHandle) -> tauri::Result<()> {
    TrayIconBuilder::with_id(ID)
        .icon_templated(icon(0)?)
        .menu(&menu(app, &Contents::default())?)
        .on_menu_event(on_menu_event)
        .on_tray_icon_event(|tray, event| {
            // On macOS this click opens the menu.
            if !cfg!(target_os = "macos")
                && matches!(event, TrayIconEvent::Click { button: MouseButton::Left, .. })
            {
                window::raise(tray.app_handle());
            }
        })
        .build(app)?;
    Ok(())
}

pub fn show(app: &AppHandle, contents: &Contents) {
    window::show_count(app, contents.waiting.len());
    if let Err(error) = redraw(app, contents) {
        tracing::warn!(%error, "the tray icon was not redrawn");
    }
}

fn redraw(app: &AppHandle, contents @ Contents { waiting, grants_paused }: &Contents) -> tauri::Result<()> {
    let Some(tray) = app.tray_by_id(ID) else { return Ok(()) };
    tray.set_icon_templated(Some(icon(waiting.len())?))?;
    let paused = if *grants_paused { ", grants paused" } else { "" };
    tray.set_tooltip(Some(format!("Countersign: {}{paused}", status(waiting.len()))))?;
    if cfg!(target_os = "macos") {
        tray.set_title(Some(if waiting.is_empty() { String::new() } else { waiting.len().to_string() }))?;
    }
    tray.set_menu(Some(menu(app, contents)?))
}

/// Returns whether the icon exists and the desktop has a tray to show it in.
pub fn is_shown(app: &AppHandle) -> bool {
    app.tray_by_id(ID).is_some() && countersign_setup::doctor::has_tray()
}

fn icon(count: usize) -> tauri::Result<Image<'static>> {
    Image::from_bytes(ICONS[count.min(ICONS.len() - 1)])
}

fn status(count: usize) -> String {
    match count {
        0 => "Nothing waiting".to_owned(),
        _ => format!("{count} waiting for you"),
    }
}

fn menu(app: &AppHandle, Contents { waiting, grants_paused }: &Contents) -> tauri::Result<Menu<Wry>> {
    let heading = MenuItemBuilder::new(status(waiting.len())).enabled(false).build(app)?;
    let mut menu = MenuBuilder::new(app).item(&heading);
    for (place, label) in waiting.iter().take(MAX_LISTED) {
        menu = menu.text(serde_json::to_string(place)?, menu_label(label));
    }
    // The id names the action, so a click does what the owner intended even if the menu is stale.
    let switch =
        CheckMenuItemBuilder::with_id(if *grants_paused { RESUME } else { PAUSE }, "Pause all grants");
    let switch = switch.checked(*grants_paused).build(app)?;
    menu.separator().item(&switch).separator().text(OPEN, "Open Countersign").text(QUIT, "Quit").build()
}

/// Fits a label to a menu. Ampersands are doubled, because a single one marks a keyboard shortcut.
fn menu_label(label: &str) -> String {
    text::one_line(&text::shortened(label, 70)).replace('&', "&&")
}

fn on_menu_event(app: &AppHandle, event: MenuEvent) {
    match event.id.as_ref() {
        OPEN => window::raise(app),
        QUIT => exit::request_quit(app),
        PAUSE => pause_grants(app.clone(), true),
        RESUME => pause_grants(app.clone(), false),
        other => {
            if let Ok(place) = serde_json::from_str(other) {
                window::open(app, place);
            }
        }
    }
}

/// Pauses or resumes all grants on a new thread, because the journal may be busy and the caller is the
/// window's thread.
fn pause_grants(app: AppHandle, paused: bool) {
    thread::spawn(move || {
        let home = || Home::open(&root(&app));
        let Err(error) = home().and_then(|home| countersign_owner::pause_grants(&home, paused)) else {
            return;
        };
        let title = format!("The grants were not {}", if paused { "paused" } else { "resumed" });
        let lines = vec![error.message, error.hint];
        notification::show(&app, &News { topic: Topic::Problem, title, lines, place: None });
        // The click has already toggled the check mark, so redraw to restore it.
        let unchanged = Contents { waiting: Vec::new(), grants_paused: !paused };
        show(&app, &home().and_then(|home| Contents::read(&home)).unwrap_or(unchanged));
    });
}
