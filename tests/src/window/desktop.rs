use std::{
    collections::HashMap,
    ffi::OsString,
    fs,
    fs::File,
    path::Path,
    process::{Command, Stdio},
};

use countersign_journal::Home;
use serde_json::Value;
use zbus::blocking::{Connection, connection, fdo::DBusProxy};

use super::{APP, x11};
use crate::{
    Service, World, eventually,
    process::{built, installed, run},
    write_file, write_script,
};

/// The notification daemon's configuration. Notifications stay until they are clicked, and their bodies are
/// markup, as on most desktops.
const DUNST_CONFIG: &str = "[global]\nmarkup = full\n[urgency_normal]\ntimeout = 0\n";

const INSTANCE_BUS_NAME: &str = "dev.countersign.desktop.SingleInstance";

/// A world's own display, session bus, keyring and notification daemon. It has no tray until
/// [`super::Tray::start`].
pub struct Desktop<'a> {
    world: &'a World,
    display: String,
    notifications: Option<Service>,
    _screen: Service,
}

impl<'a> Desktop<'a> {
    pub fn start(world: &'a World) -> Self {
        world.start_keychain();
        let number_file = world.path("run/display");
        let screen = Service::start(installed("Xvfb"), |xvfb| {
            xvfb.args(["-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-noreset"]);
            xvfb.envs(world.environment()).stdout(File::create(&number_file).unwrap()).stderr(Stdio::null())
        });
        let display = eventually("Xvfb", || {
            Some(format!(":{}", fs::read_to_string(&number_file).ok()?.strip_suffix('\n')?))
        });

        let config = world.path("run/dunstrc");
        write_file(&config, DUNST_CONFIG);
        let notifications = Service::start(installed("dunst"), |dunst| {
            dunst
                .arg("-config")
                .arg(&config)
                .envs(world.environment())
                .env("DISPLAY", &display)
                .stderr(Stdio::null())
        });
        write_script(
            &world.path("bin/xdg-open"),
            &format!(r#"echo "$1" >'{}'"#, world.path("browser").display()),
        );

        let desktop = Self { world, display, notifications: Some(notifications), _screen: screen };
        let names = DBusProxy::new(&desktop.bus()).unwrap();
        eventually("dunst", || {
            names.get_name_owner("org.freedesktop.Notifications".try_into().unwrap()).ok()
        });
        desktop
    }

    pub(super) fn environment(&self) -> HashMap<&'static str, OsString> {
        let overrides = [("DISPLAY", self.display.clone().into()), ("NO_AT_BRIDGE", "1".into())];
        self.world.environment().into_iter().chain(overrides).collect()
    }

    pub(super) fn bus(&self) -> Connection {
        connection::Builder::address(&*self.world.bus_address()).unwrap().build().unwrap()
    }

    fn command(&self, program: impl Into<OsString>) -> Command {
        let mut command = self.world.command(program.into());
        command.envs(self.environment());
        command
    }

    pub fn stop_notifications(&mut self) {
        self.notifications = None;
    }

    /// Starts the app as the owner would, without WebDriver, and waits until it is running.
    pub fn launch(&self, args: &[&str]) -> Service {
        self.await_no_app();
        let app = Service::start(built(APP), |app| app.args(args).envs(self.environment()));
        eventually("the app", || Home::open(&self.world.home()).unwrap().app_running().then_some(()));
        app
    }

    /// Waits for any earlier instance to exit. A second instance would only raise the first and exit.
    #[track_caller]
    pub(super) fn await_no_app(&self) {
        eventually("the earlier app to end", || self.app_process().is_none().then_some(()));
    }

    /// Returns the process id of the running app, if there is one.
    pub fn app_process(&self) -> Option<u32> {
        let names = DBusProxy::new(&self.bus()).unwrap();
        names.get_connection_unix_process_id(INSTANCE_BUS_NAME.try_into().unwrap()).ok()
    }

    /// Returns the number of live web views, by counting WebKit's processes.
    pub fn web_views(&self) -> usize {
        self.children_named("WebKitWebProcess")
    }

    /// Counts the app's children whose command holds `name`.
    pub fn children_named(&self, name: &str) -> usize {
        let threads = fs::read_dir(format!("/proc/{}/task", self.app_process().unwrap())).unwrap();
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        let children: String = threads.flatten().map(|thread| read(thread.path().join("children"))).collect();
        let programs = children.split_whitespace().map(|child| read(format!("/proc/{child}/cmdline").into()));
        programs.filter(|program| program.contains(name)).count()
    }

    /// Launches an autostart entry as the desktop would at login, with none of Countersign's variables.
    pub fn log_in(&self, entry: &Path) -> Service {
        let launch = r#"gio launch "$0" && exec sleep infinity"#;
        Service::start("sh", |shell| {
            shell
                .args(["-c", launch])
                .arg(entry)
                .envs(self.environment())
                .env_remove("COUNTERSIGN_HOME")
                .stderr(Stdio::null())
        })
    }

    /// Sends real key presses to a window, using xdotool's key names.
    pub fn press(&self, title: &str, keys: &[&str]) {
        self.xdotool(title, &[&["key"], keys].concat());
    }

    /// Starts a second instance of the app, and waits for it to exit successfully.
    pub fn launch_again(&self) {
        run(&mut self.command(built(APP)));
    }

    /// Returns the id of the visible window with this title.
    pub fn window_titled(&self, title: &str) -> Option<u32> {
        let search = ["search", "--onlyvisible", "--name", &format!("^{title}$")];
        let found = self.command("xdotool").args(search).output().unwrap().stdout;
        String::from_utf8_lossy(&found).lines().next()?.parse().ok()
    }

    /// Asks a window to close, as the button in its title bar does.
    pub fn close(&self, title: &str) {
        x11::ask_to_close(&self.display, eventually(title, || self.window_titled(title)));
    }

    pub fn resize(&self, title: &str, width: u32, height: u32) {
        let window = eventually(title, || self.window_titled(title));
        run(self
            .command("xdotool")
            .arg("windowsize")
            .args([window, width, height].map(|number| number.to_string())));
    }

    /// Focuses a window and runs xdotool commands. Unlike WebDriver's input, this has auto-repeat and click
    /// counts.
    pub fn xdotool(&self, title: &str, commands: &[&str]) {
        let window = eventually(title, || self.window_titled(title)).to_string();
        run(self.command("xdotool").args(["windowfocus", "--sync", &window]).args(commands));
    }

    /// Types a path into the system's file or folder picker, and accepts it.
    pub fn pick(&self, title: &str, path: &Path) {
        let picker = eventually(title, || self.window_titled(title)).to_string();
        let xdotool = |args: &[&str]| run(self.command("xdotool").args(args));
        xdotool(&[
            "windowfocus",
            "--sync",
            &picker,
            "key",
            "ctrl+l",
            "ctrl+a",
            "type",
            path.to_str().unwrap(),
        ]);
        // The picker ignores the key until it has listed the folder.
        eventually("the picker to close", || {
            xdotool(&["key", "Return", "sleep", "0.3"]);
            self.window_titled(title).is_none().then_some(())
        });
    }

    /// Waits for the app to open a URL in the browser, and returns it.
    pub fn opened_in_browser(&self) -> String {
        eventually("the browser", || {
            Some(fs::read_to_string(self.world.path("browser")).ok()?.strip_suffix('\n')?.to_owned())
        })
    }

    pub fn notifications_shown(&self) -> usize {
        run(self.command("dunstctl").args(["count", "displayed"])).parse().unwrap()
    }

    /// Waits for a notification, clicks it, and returns its title and its body as they were sent.
    pub fn click_notification(&self) -> (String, String) {
        self.await_notification();
        run(self.command("dunstctl").args(["action", "0"]));
        self.close_notifications().pop().unwrap()
    }

    /// Waits for a notification, closes them all, and returns every one shown so far, oldest first.
    pub fn notifications(&self) -> Vec<(String, String)> {
        self.await_notification();
        self.close_notifications()
    }

    fn await_notification(&self) {
        eventually("a notification", || (self.notifications_shown() > 0).then_some(()));
    }

    /// Closes all notifications and returns the history. Only closed notifications can be read back.
    fn close_notifications(&self) -> Vec<(String, String)> {
        run(self.command("dunstctl").arg("close-all"));
        let history: Value = serde_json::from_str(&run(self.command("dunstctl").arg("history"))).unwrap();
        let mut closed = history["data"][0].as_array().unwrap().clone();
        closed.sort_by_key(|notification| notification["id"]["data"].as_u64());
        let field =
            |notification: &Value, name: &str| notification[name]["data"].as_str().unwrap().to_owned();
        closed
            .iter()
            .map(|notification| (field(notification, "summary"), field(notification, "body")))
            .collect()
    }
}
