//! Mouse gestures other than a plain click. Each method takes CSS selectors.

use fantoccini::{
    Locator,
    actions::{Actions, InputSource, KeyAction, KeyActions, MOUSE_BUTTON_LEFT, MouseActions, PointerAction},
    key::Key,
};

use super::Window;
use crate::eventually;

impl Window<'_> {
    /// Drags the mouse from the middle of one element to the middle of another.
    #[track_caller]
    pub fn drag(&self, from: &str, to: &str) {
        let move_to = |selector: &str| {
            let find = || self.runtime.block_on(self.client.find(Locator::Css(selector))).ok();
            PointerAction::MoveToElement {
                element: eventually(selector, find),
                duration: None,
                x: 0.0,
                y: 0.0,
            }
        };
        let button = MOUSE_BUTTON_LEFT;
        let mouse =
            MouseActions::new("mouse".into()).then(move_to(from)).then(PointerAction::Down { button });
        self.perform(mouse.then(move_to(to)).then(PointerAction::Up { button }));
    }

    #[track_caller]
    pub fn shift_click(&self, selector: &str) {
        let keyboard = || KeyActions::new("keyboard".into());
        let value = Key::Shift.into();
        self.perform(keyboard().then(KeyAction::Down { value }));
        self.drag(selector, selector);
        self.perform(keyboard().then(KeyAction::Up { value }));
    }

    fn perform(&self, actions: impl Into<Actions>) {
        self.runtime.block_on(self.client.perform_actions(actions)).unwrap();
    }
}
