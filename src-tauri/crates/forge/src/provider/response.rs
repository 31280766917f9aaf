//! A provider's answer, and the errors that it can stand for.

use countersign_model::{Code, Error, Result, secret, text};
use reqwest::{StatusCode, header::HeaderMap};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A response that is not an authentication, rate limit or server error.
pub struct Response {
    pub(super) name: &'static str,
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    pub(super) body: Value,
}

impl Response {
    /// Parses the body of a successful response.
    pub fn read<T: DeserializeOwned>(self) -> Result<T> {
        let hint = "Check the provider's kind and its web address.";
        if !self.status.is_success() {
            return Err(self.refusal(Code::Unreachable).hint(hint));
        }
        serde_json::from_value(self.body).map_err(|error| {
            Code::Unreachable
                .because(format!("The answer is not one that {} gives.", self.name))
                .hint(hint)
                .caused_by(&error)
        })
    }

    /// Parses the body. Returns `None` if nothing is there, or if what was there has moved.
    pub fn found<T: DeserializeOwned>(self) -> Result<Option<T>> {
        if self.is_missing() || self.status.is_redirection() {
            return Ok(None);
        }
        self.read().map(Some)
    }

    /// Parses the response to a request that opens or changes a pull request.
    pub fn accepted<T: DeserializeOwned>(self) -> Result<T> {
        if self.status.is_client_error() { Err(self.refusal(Code::PullRequestRefused)) } else { self.read() }
    }

    pub fn has_next_page(&self) -> bool {
        self.header("link").is_some_and(|links| links.contains(r#"rel="next""#))
            || self.header("x-next-page").is_some_and(|next| !next.is_empty())
    }

    pub fn status(&self) -> StatusCode {
        self.status
    }

    pub fn is_missing(&self) -> bool {
        self.status == StatusCode::NOT_FOUND
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Returns the provider's own explanation, from each of the fields in which one of them gives it.
    pub fn explanation(&self) -> String {
        let each = |field: &str| {
            self.body[field].as_array().map_or(std::slice::from_ref(&self.body[field]), Vec::as_slice)
        };
        let parts = ["message", "errors", "error", "error_description", "scope"].into_iter().flat_map(each);
        let parts: Vec<_> = parts.flat_map(sentences).collect();
        parts.join(": ")
    }

    pub(super) fn forbidden(&self) -> Error {
        let explanation = self.explanation();
        let auth_error = self.refusal(Code::AuthFailed);
        if let Some(header) = self.header("x-github-sso") {
            let hint = match header.split_once("url=") {
                Some((_, url)) => format!("Authorise it at {}, then try again.", text::one_line(url)),
                None => "On GitHub's token page, choose Configure SSO beside the token, then try again."
                    .to_owned(),
            };
            Code::AuthFailed
                .because("The organisation uses single sign-on, and this token is not authorised for it.")
                .hint(hint)
        } else if explanation.contains("scope") {
            auth_error.hint("Make a token with that scope, and replace the account's token with it.")
        } else if explanation.contains("Resource not accessible") {
            auth_error.hint("Give the token write access to Contents and Pull requests here. An organisation may have to approve it first.")
        } else {
            self.refusal(Code::PermissionDenied)
        }
    }

    /// Builds an error from the status and the provider's explanation.
    pub fn refusal(&self, code: Code) -> Error {
        let explanation = text::one_line(&text::shortened(&secret::mask(&self.explanation()), 300));
        let answered = format!("{} answered {}", self.name, self.status);
        code.because(match explanation.trim_end_matches('.') {
            "" => format!("{answered}."),
            explanation => format!("{answered}: {explanation}."),
        })
    }
}

/// Returns what one part of an explanation says. GitHub's can be a code for a field, and GitLab's lists what is
/// wrong with each field.
fn sentences(part: &Value) -> Vec<String> {
    if let Some(sentence) = part.as_str().or(part["message"].as_str()) {
        return vec![sentence.to_owned()];
    }
    if let Some(code) = part["code"].as_str() {
        return vec![format!("{} {code}", part["field"].as_str().unwrap_or_default()).trim().to_owned()];
    }
    let fields = part.as_object().into_iter().flatten();
    let faults = fields
        .flat_map(|(field, faults)| faults.as_array().into_iter().flatten().map(move |fault| (field, fault)));
    faults.filter_map(|(field, fault)| Some(format!("{field} {}", fault.as_str()?))).collect()
}

/// Parses a response, or returns the default if it cannot be read. Rules are often for administrators only,
/// and the push itself reports one that is broken.
pub fn if_readable<T: DeserializeOwned + Default>(response: Result<Response>) -> Result<T> {
    match response {
        Err(error) if error.code.is_transient() => Err(error),
        response => Ok(response.and_then(Response::read).unwrap_or_default()),
    }
}
