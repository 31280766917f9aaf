//! The owner's window, tray and notifications.

mod background;
mod bindings;
mod commands;
mod environment;
mod exit;
mod journal_watcher;
mod login;
mod news;
mod notification;
mod settings;
mod tray;
mod window;

use std::{env, error::Error, path::PathBuf, process::ExitCode};

use clap::Parser;
use countersign_system::{home_folder::HomeFolder, log};
use tauri::{AppHandle, Manager, RunEvent};

const IN_TRAY: &str = "--in-tray";

/// Approve your coding agents' changes before they are pushed.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The folder that holds Countersign's data
    #[arg(long, env = "COUNTERSIGN_HOME", value_name = "FOLDER")]
    home: Option<PathBuf>,
    /// Start with no window, if the desktop has a tray
    #[arg(long)]
    in_tray: bool,
}

/// The path of the home. Each thread opens the home for itself.
struct Root(PathBuf);

fn root(app: &AppHandle) -> PathBuf {
    app.state::<Root>().0.clone()
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let root = HomeFolder::locate(arguments.home)?;
    if !has_display() {
        return Err("There is no display to open the window on: start Countersign from a desktop.".into());
    }
    environment::prepare(&root);
    if cfg!(target_os = "macos") {
        countersign_owner::remember_tokens();
    }
    log::start(&root);
    tracing::info!("the app has started");

    let bindings = bindings::builder();
    let app = tauri::Builder::default()
        .plugin(login::plugin(&root))
        .manage(Root(root))
        .plugin(tauri_plugin_single_instance::init(|app, arguments, _| {
            if !arguments.iter().any(|argument| argument == IN_TRAY) {
                window::raise(app);
            }
        }))
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_store::Builder::new().build())
        .plugin(window::size_plugin())
        .invoke_handler(bindings.invoke_handler())
        .on_window_event(window::on_event)
        .setup(move |app| {
            let app = app.handle();
            bindings.mount_events(app);

            notification::register_click_handler(app)?;
            if let Err(error) = tray::create(app) {
                tracing::warn!(%error, "there is no tray icon");
            }
            if cfg!(target_os = "macos") {
                exit::replace_standard_quit(app)?;
            }
            background::start(app);
            if arguments.in_tray {
                window::show_in_dock(app, false);
                window::raise_unless_in_tray(app);
            } else {
                window::create(app)?;
            }
            Ok(())
        })
        .build(tauri::generate_context!())?;
    app.run(|app, event| match event {
        // The window has closed. Keep running only if it can be reopened from the tray.
        RunEvent::ExitRequested { code: None, api, .. } if tray::is_shown(app) => api.prevent_exit(),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::raise(app),
        _ => {}
    });
    Ok(())
}

fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
