//! The key to the journal's unrestricted transactions.
//!
//! The journal asks for an [`OwnerKey`] and does not re-export it. Only `countersign-owner` depends on this
//! crate besides, so no other crate can name the type or make one. An architecture test checks that.

/// Proof that the caller is the owner's side.
pub struct OwnerKey(());

impl OwnerKey {
    #[expect(
        clippy::new_without_default,
        reason = "`Default::default()` would make a key without naming its type"
    )]
    pub const fn new() -> Self {
        Self(())
    }
}
