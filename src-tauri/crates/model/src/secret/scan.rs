//! The pass over a text. One search finds every cue, and each cue's reader looks at the text around it.

use std::sync::LazyLock;

use super::{
    Hit, assignment, aws,
    cues::Cues,
    encoded,
    form::Form,
    issuers::{AWS_KEY_ID, COMMON_KINDS, ISSUED_KINDS},
    kubernetes, login, name, private_key,
};

enum Reader {
    Form(Form),
    Assignment,
    Encoded,
    /// Reads on from the end of the cue.
    After(fn(&[u8], usize) -> Option<Hit>),
    /// Reads all of the text, once.
    Whole(fn(&[u8]) -> Vec<Hit>),
}

static CUES: LazyLock<Cues<Reader>> = LazyLock::new(|| {
    let others = [
        ("private key", Reader::Whole(private_key::pem)),
        ("private-lines:", Reader::Whole(private_key::putty)),
        ("kind: secret", Reader::Whole(kubernetes::secrets)),
        ("kind: \"secret", Reader::Whole(kubernetes::secrets)),
        ("kind: 'secret", Reader::Whole(kubernetes::secrets)),
        ("kind\": \"secret", Reader::Whole(kubernetes::secrets)),
        ("://", Reader::After(login::in_url)),
        ("://", Reader::After(login::private_in_url)),
        ("authorization:", Reader::After(login::private_in_header)),
        ("bearer ", Reader::After(login::bearer)),
        ("ssws ", Reader::After(login::bearer)),
        (": bot ", Reader::After(login::bearer)),
        ("basic ", Reader::After(login::basic)),
        (" -u", Reader::After(login::curl_user)),
        ("--user", Reader::After(login::curl_user)),
    ];
    let forms = ISSUED_KINDS
        .iter()
        .chain(COMMON_KINDS)
        .flat_map(Form::all_of)
        .map(|form| (form.cue(), Reader::Form(form)));
    let names = name::CUES.map(|cue| (cue, Reader::Assignment));
    let encoded = encoded::CUES.map(|cue| (cue, Reader::Encoded));
    Cues::new(forms.chain(names).chain(encoded).chain(others).collect())
});

/// Returns every hit, in no order. Several can overlap.
pub fn all_hits(text: &[u8]) -> Vec<Hit> {
    let mut found = Vec::new();
    let mut finished_readers: Vec<&Reader> = Vec::new();
    // A token or a name is read once, however many cues it holds.
    let mut token = 0..0;
    let mut name_end = 0;
    let mut encoded_end = 0;
    CUES.search(text, |cue, reader| match reader {
        Reader::Form(form)
            if cue.start == token.start || cue.start >= token.end || form.starts_before_cue() =>
        {
            let Some(matched) = form.match_at(text, cue.start) else { return };
            token = cue.start..matched.secret.end;
            if matched.is_plausible {
                if form.kind.name == AWS_KEY_ID {
                    found.extend(aws::secret_key_after(text, token.end));
                }
                found.push(Hit::new(form.kind.name, form.kind.certainty, matched.secret));
            }
        }
        Reader::Assignment if cue.start >= name_end => {
            let name = name::around(text, cue);
            let hit = assignment::read(text, name.clone());
            name_end = hit.as_ref().map_or(name.end, |hit| hit.at.end);
            found.extend(hit);
        }
        Reader::Encoded if cue.start >= encoded_end => {
            let at = encoded::span(text, cue.start);
            encoded_end = at.end;
            found.extend(encoded::read(text, at));
        }
        Reader::After(read) => found.extend(read(text, cue.end)),
        Reader::Whole(read) if !finished_readers.iter().any(|done| std::ptr::eq(*done, reader)) => {
            finished_readers.push(reader);
            found.extend(read(text));
        }
        Reader::Form(_) | Reader::Assignment | Reader::Encoded | Reader::Whole(_) => {}
    });
    found
}
