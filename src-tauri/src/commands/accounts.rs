use countersign_model::{
    Error,
    account::{Account, Credential, Host, ProviderKind, SignInTool},
};
use countersign_owner as owner;
use countersign_owner::{Keep, NewToken, TokenPage, TokenScope};
use serde::Deserialize;
use specta::Type;
use tauri::AppHandle;

use super::{blocking, in_home};

#[tauri::command]
#[specta::specta]
pub async fn accounts(app: AppHandle) -> Result<Vec<Account>, Error> {
    in_home(app, |home| home.journal.all()).await
}

#[tauri::command]
#[specta::specta]
pub async fn credentials(app: AppHandle) -> Result<Vec<Credential>, Error> {
    in_home(app, |home| home.journal.all()).await
}

/// Where a token comes from. This is the only way to pass one in, and no command returns one.
#[derive(Deserialize, Type)]
#[serde(tag = "from", rename_all = "snake_case")]
pub enum TokenSource {
    Pasted {
        token: String,
    },
    /// A login of the owner's, whose token never reaches the web view.
    Tool {
        tool: SignInTool,
    },
}

impl TokenSource {
    fn token(self, url: &str, keep: Keep) -> Result<NewToken, Error> {
        match self {
            Self::Pasted { token } => NewToken::pasted(token, keep),
            Self::Tool { tool } => NewToken::from_tool(tool, url, keep),
        }
    }
}

#[tauri::command]
#[specta::specta]
pub async fn sign_in_tool(provider: ProviderKind, url: String) -> Result<Option<SignInTool>, Error> {
    blocking(move || Ok(owner::sign_in_tool(provider, &url))).await
}

#[tauri::command]
#[specta::specta]
pub async fn add_account(
    app: AppHandle,
    provider: ProviderKind,
    url: String,
    source: TokenSource,
    keep: Keep,
    scope: TokenScope,
) -> Result<Account, Error> {
    in_home(app, move |home| {
        Ok(owner::add_account(home, provider, &url, source.token(&url, keep)?, scope)?.account)
    })
    .await
}

/// Replaces the token that is used for the repository with this path, or else the general one.
#[tauri::command]
#[specta::specta]
pub async fn replace_token(
    app: AppHandle,
    account: Account,
    path: Option<String>,
    source: TokenSource,
    keep: Keep,
) -> Result<(), Error> {
    in_home(app, move |home| {
        owner::replace_token(home, &account, path.as_deref(), source.token(&account.url, keep)?)
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_token(app: AppHandle, account: Account, covers: Option<String>) -> Result<(), Error> {
    in_home(app, move |home| owner::remove_token(home, &account, covers.as_deref())).await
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
