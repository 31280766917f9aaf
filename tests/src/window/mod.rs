//! The real app on a private desktop, driven as its owner would drive it.

mod click;
mod desktop;
mod pointer;
mod screenshot;
mod tray;
mod x11;

use std::{net::TcpStream, thread};

use fantoccini::{Client, ClientBuilder, Locator, elements::Element, error::CmdError};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::{runtime::Runtime, time::timeout};

pub use self::{desktop::Desktop, tray::Tray};
use crate::{
    Service, eventually,
    process::{TIMEOUT, built, free_port, installed},
};

pub const APP: &str = "countersign-desktop";

/// A script that records what the page receives. Every reply, event and channel message passes through this
/// table of callbacks.
const RECORD_MESSAGES: &str = "
    const callbacks = window.__TAURI_INTERNALS__.callbacks;
    window.received = [];
    callbacks.get = (id) => (data) => {
        window.received.push(JSON.stringify(data));
        Map.prototype.get.call(callbacks, id)?.(data);
    };";

/// The app's window, driven through WebDriver. Controls are found by their labels, and each step waits until
/// it is possible.
pub struct Window<'a> {
    client: Client,
    runtime: Runtime,
    _driver: Service,
    _desktop: &'a Desktop<'a>,
}

impl<'a> Window<'a> {
    pub fn open(desktop: &'a Desktop) -> Self {
        desktop.await_no_app();
        let port = free_port();
        let driver = Service::start(installed("WebKitWebDriver"), |driver| {
            driver.arg(format!("--port={port}")).arg("--host=127.0.0.1");
            driver.envs(desktop.environment()).env("TAURI_WEBVIEW_AUTOMATION", "true")
        });
        eventually("WebKitWebDriver", || TcpStream::connect(("127.0.0.1", port)).ok());

        let runtime = Runtime::new().unwrap();
        let app = ("webkitgtk:browserOptions".to_owned(), json!({ "binary": built(APP), "args": [] }));
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities([app].into_iter().collect());
        let url = format!("http://127.0.0.1:{port}");
        let session = runtime.block_on(async { timeout(TIMEOUT, builder.connect(&url)).await });
        let client =
            session.expect("no session: a release build needs terminal approvals on for one").unwrap();
        let window = Self { client, runtime, _driver: driver, _desktop: desktop };
        eventually("the page", || (!window.texts(".sidebar").is_empty()).then_some(()));
        window.run(RECORD_MESSAGES);
        window
    }

    /// Reloads the page, which empties its caches and ends the recording for [`Self::received`].
    pub fn reload(&self) {
        self.runtime.block_on(self.client.refresh()).unwrap();
    }

    /// Runs a script in the page and returns its result.
    pub fn run(&self, script: &str) -> Value {
        self.runtime.block_on(self.client.execute(script, Vec::new())).unwrap()
    }

    /// Returns everything that Rust has sent to the page since it was first drawn.
    pub fn received(&self) -> String {
        self.run("return window.received.join('\\n')").as_str().unwrap().to_owned()
    }

    /// Returns the rendered text of each element that matches a CSS selector, without waiting.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let script = format!(
            "return [...document.querySelectorAll({})].map((each) => each.innerText)",
            json!(selector)
        );
        serde_json::from_value(self.run(&script)).unwrap()
    }

    /// Waits until the page contains `text`.
    #[track_caller]
    pub fn shows(&self, text: &str) {
        self.shows_in("body", text);
    }

    /// Waits until an element that matches `selector` contains `text`.
    #[track_caller]
    pub fn shows_in(&self, selector: &str, text: &str) {
        eventually(&format!("{text:?} in {selector}"), || {
            self.texts(selector).iter().any(|shown| shown.contains(text)).then_some(())
        });
    }

    /// Waits until no element matches `selector`.
    #[track_caller]
    pub fn lacks(&self, selector: &str) {
        eventually(&format!("{selector} to go"), || self.texts(selector).is_empty().then_some(()));
    }

    /// Clicks the button whose label starts with `label`.
    #[track_caller]
    pub fn click(&self, label: &str) {
        self.with_element(&format!("{}[not(@disabled)]", button_xpath(label)), async |button| {
            self.click_element(&button).await
        });
    }

    /// Opens a section of a repository's page, by way of the list.
    #[track_caller]
    pub fn open_repository(&self, name: &str, section: &str) {
        self.click("Repositories");
        self.click_in("repository-list", name);
        self.open_section(section);
    }

    /// Opens another section of the repository's page that is on screen.
    #[track_caller]
    pub fn open_section(&self, section: &str) {
        self.click_in("sections", section);
    }

    /// Saves the edits on a repository's page, and waits until that is done.
    #[track_caller]
    pub fn save_changes(&self) {
        self.click("Save changes");
        self.shows_in(".save-bar", "Saved.");
    }

    /// Opens the inbox's item whose title starts with `title`, from any page.
    #[track_caller]
    pub fn open_from_inbox(&self, title: &str) {
        self.click("Inbox");
        self.click_in("inbox", title);
    }

    /// Clicks a button inside the element that has this class.
    #[track_caller]
    fn click_in(&self, class: &str, label: &str) {
        let xpath = format!(r#"//*[contains(concat(" ", @class, " "), " {class} ")]{}"#, button_xpath(label));
        self.with_element(&xpath, async |button| self.click_element(&button).await);
    }

    #[track_caller]
    pub fn is_enabled(&self, label: &str) -> bool {
        self.with_element(&button_xpath(label), async |button| button.is_enabled().await)
    }

    #[track_caller]
    pub fn tick(&self, label: &str) {
        self.with_element(&control_xpath(label), async |checkbox| self.click_element(&checkbox).await);
    }

    #[track_caller]
    pub fn is_ticked(&self, label: &str) -> bool {
        self.with_element(&control_xpath(label), async |checkbox| checkbox.is_selected().await)
    }

    #[track_caller]
    pub fn choose(&self, label: &str, option: &str) {
        self.with_element(&control_xpath(label), async |select| select.select_by_label(option).await);
    }

    /// Replaces a field's text by typing.
    #[track_caller]
    pub fn fill(&self, label: &str, text: &str) {
        self.with_element(&control_xpath(label), async |field| {
            self.click_element(&field).await?;
            self.client.execute("document.activeElement.select()", Vec::new()).await?;
            field.send_keys(text).await
        });
    }

    #[track_caller]
    pub fn value(&self, label: &str) -> String {
        self.with_element(&control_xpath(label), async |field| field.prop("value").await).unwrap()
    }

    /// Sends keys to whatever has the focus.
    pub fn press(&self, keys: &str) {
        self.runtime.block_on(async { self.client.active_element().await?.send_keys(keys).await }).unwrap();
    }

    /// Finds an element and runs `action` on it. Both steps are retried, because the page may redraw the
    /// element in between.
    #[track_caller]
    fn with_element<T>(&self, xpath: &str, action: impl AsyncFn(Element) -> Result<T, CmdError>) -> T {
        // An open dialog makes the rest of the page inert, and a tab that is not shown is so too.
        let xpath =
            format!("(//dialog[@open] | /html[not(.//dialog[@open])]){xpath}[not(ancestor::*[@inert])]");
        eventually(&xpath, || {
            self.runtime
                .block_on(async { action(self.client.find(Locator::XPath(&xpath)).await?).await })
                .ok()
        })
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            let shown =
                self.runtime.block_on(self.client.execute("return document.body.innerText", Vec::new()));
            eprintln!("The window showed: {shown:?}");
        }
    }
}

fn button_xpath(label: &str) -> String {
    format!(r#"//button[starts-with(normalize-space(), "{label}") or @aria-label = "{label}"]"#)
}

fn control_xpath(label: &str) -> String {
    let named =
        format!(r#"@aria-label = "{label}" or ancestor::label[starts-with(normalize-space(), "{label}")]"#);
    format!("//*[self::input or self::textarea or self::select][{named}]")
}
