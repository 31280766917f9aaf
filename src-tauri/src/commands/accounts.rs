use countersign_model::{
    Error,
    account::{Account, Host, ProviderKind},
};
use countersign_owner as owner;
use countersign_owner::{Keep, Token, TokenPage};
use serde::Deserialize;
use specta::Type;
use tauri::AppHandle;

use super::in_home;

#[tauri::command]
#[specta::specta]
pub async fn accounts(app: AppHandle) -> Result<Vec<Account>, Error> {
    in_home(app, |home| home.journal.all()).await
}

/// Where a token comes from. This is the only way to pass one in, and no command returns one.
#[derive(Deserialize, Type)]
#[serde(tag = "from", rename_all = "snake_case")]
pub enum TokenSource {
    Pasted {
        token: String,
    },
    /// The owner's `gh` login, whose token never reaches the web view.
    Gh,
}

impl TokenSource {
    fn token(self, url: &str) -> Result<Token, Error> {
        match self {
            Self::Pasted { token } => Token::new(token),
            Self::Gh => owner::gh_token(url),
        }
    }
}

#[tauri::command]
#[specta::specta]
pub async fn add_account(
    app: AppHandle,
    provider: ProviderKind,
    url: String,
    source: TokenSource,
    keep: Keep,
) -> Result<Account, Error> {
    in_home(app, move |home| owner::add_account(home, provider, &url, source.token(&url)?, keep)).await
}

#[tauri::command]
#[specta::specta]
pub async fn replace_token(
    app: AppHandle,
    account: Account,
    source: TokenSource,
    keep: Keep,
) -> Result<(), Error> {
    in_home(app, move |home| owner::replace_token(home, &account, source.token(&account.url)?, keep)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_account(app: AppHandle, account: Account) -> Result<(), Error> {
    in_home(app, move |home| owner::remove_account(home, &account)).await
}

#[tauri::command]
#[specta::specta]
pub fn token_page(provider: ProviderKind, url: String) -> Option<TokenPage> {
    owner::token_page(provider, &url)
}

#[tauri::command]
#[specta::specta]
pub async fn hosts(app: AppHandle) -> Result<Vec<Host>, Error> {
    in_home(app, |home| home.journal.all()).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_host(
    app: AppHandle,
    url: String,
    ca: Option<String>,
    plain_http: bool,
) -> Result<Host, Error> {
    in_home(app, move |home| owner::set_host(home, &url, ca.as_deref(), plain_http)).await
}
