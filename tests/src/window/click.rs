//! Clicks that cannot land on the wrong element. WebDriver finds an element's position and then clicks there,
//! and a live page can move in between.

use fantoccini::{elements::Element, error::CmdError};
use serde_json::json;

use super::Window;

const INSTALL_GUARD: &str = "
    const [target] = arguments;
    const guard = (window.clickGuard = { listener: new AbortController(), missed: false });
    addEventListener('click', (event) => {
        if (target.contains(event.target)) return;
        guard.missed = true;
        event.preventDefault();
        event.stopImmediatePropagation();
    }, { capture: true, once: true, signal: guard.listener.signal });";

const REMOVE_GUARD: &str = "window.clickGuard.listener.abort(); return window.clickGuard.missed";

impl Window<'_> {
    /// Clicks `target`. A click that lands on anything else is suppressed, and returns an error.
    pub(super) async fn click_element(&self, target: &Element) -> Result<(), CmdError> {
        self.client.execute(INSTALL_GUARD, vec![json!(target)]).await?;
        let clicked = target.click().await;
        if self.client.execute(REMOVE_GUARD, Vec::new()).await? == true {
            return Err(CmdError::NotW3C(json!("the element moved")));
        }
        clicked
    }
}
