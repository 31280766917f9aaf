//! Screenshots in both themes. Each state that is captured is also audited with axe-core.

use std::fs;

use super::Window;
use crate::{process::profile_folder, write_file};

const AXE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/node_modules/axe-core/axe.min.js");

/// A script that waits for fonts and painting. A screenshot taken sooner can show an earlier frame.
const WAIT_FOR_PAINT: &str = "
    const frame = () => new Promise(requestAnimationFrame);
    document.fonts.ready.then(frame).then(frame).then(frame).then(() => arguments[0]());";

/// A script that keeps one pixel changing. With no compositing, WebKit answers a request for a screenshot only when it
/// next paints.
const KEEP_PAINTING: &str = "
    const pixel = document.body.appendChild(document.createElement('div'));
    pixel.style.cssText = 'position: fixed; top: 0; left: 0; width: 1px; height: 1px';
    const timer = setInterval(() => { pixel.style.background = pixel.style.background ? '' : '#88888808'; }, 30);
    window.stopPainting = () => { clearInterval(timer); pixel.remove(); };";

/// A script that runs axe-core. The theme changes only colours, so one of the two runs needs only the
/// contrast rule.
const AUDIT: &str = "
    const [colours, done] = arguments;
    const options = { resultTypes: ['violations'], preload: false, ...(colours && { runOnly: ['color-contrast'] }) };
    const isSevere = ({ impact }) => impact === 'serious' || impact === 'critical';
    const describe = ({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 160)}: ${node.failureSummary}`);
    axe.run(options).then(({ violations }) => done(violations.filter(isSevere).flatMap(describe)), (error) => done([`${error}`]));";

impl Window<'_> {
    /// Saves `target/screenshots/NAME-light.png` and `NAME-dark.png`, and fails on a serious or
    /// critical violation of accessibility.
    #[track_caller]
    pub fn screenshot(&self, name: &str) {
        for theme in ["dark", "light"] {
            self.run(&format!("document.documentElement.dataset.theme = '{theme}'"));
            self.save_screenshot(&format!("{name}-{theme}"));
            let violations = self.violations(theme == "dark");
            assert!(violations.is_empty(), "in {name}, {theme}:\n{}", violations.join("\n"));
        }
    }

    fn save_screenshot(&self, name: &str) {
        let folder = profile_folder().with_file_name("screenshots");
        self.runtime.block_on(self.client.execute_async(WAIT_FOR_PAINT, Vec::new())).unwrap();
        self.run(KEEP_PAINTING);
        let png = self.runtime.block_on(self.client.screenshot()).unwrap();
        self.run("stopPainting()");
        write_file(&folder.join(format!("{name}.png")), png);
    }

    /// Returns the serious and critical accessibility violations that axe-core finds on the page.
    pub fn violations(&self, contrast_only: bool) -> Vec<String> {
        if self.run("return 'axe' in window") == false {
            self.run(&fs::read_to_string(AXE).expect("axe-core is not installed: run npm ci in ui"));
        }
        let found = self.client.execute_async(AUDIT, vec![contrast_only.into()]);
        serde_json::from_value(self.runtime.block_on(found).unwrap()).unwrap()
    }
}
