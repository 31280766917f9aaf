use std::ops::Deref;

use serde_json::Value;

/// A card as a client receives it. Index it for the fields that have no method here.
#[derive(Clone, Debug, PartialEq)]
pub struct Card(pub Value);

impl Card {
    pub fn id(&self) -> &str {
        self.text("proposal_id")
    }

    pub fn change_set(&self) -> &str {
        self.text("change_set_id")
    }

    pub fn state(&self) -> &str {
        self.text("state")
    }

    pub fn oid(&self) -> &str {
        self.text("composition_oid")
    }

    pub fn digest(&self) -> &str {
        self.text("card_digest")
    }

    pub fn branch(&self) -> &str {
        self.text("branch")
    }

    /// Returns the dedicated branch's full ref name, as used in [`crate::Refs`].
    pub fn full_branch(&self) -> String {
        format!("refs/heads/{}", self.branch())
    }

    pub fn paths(&self) -> Vec<&str> {
        self.each("files", "path")
    }

    /// Returns a string field. Panics if it is missing.
    pub fn text(&self, field: &str) -> &str {
        self.0[field].as_str().unwrap_or_else(|| panic!("the card has no {field}: {:#}", self.0))
    }

    /// Returns one field of each item in a list, as in `each("checks", "state")`.
    pub fn each(&self, list: &str, field: &str) -> Vec<&str> {
        let items = self.0[list].as_array().unwrap_or_else(|| panic!("the card has no {list}: {:#}", self.0));
        items.iter().map(|item| item[field].as_str().unwrap()).collect()
    }
}

impl Deref for Card {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}
