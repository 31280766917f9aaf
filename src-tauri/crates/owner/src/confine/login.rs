//! Lends a client's login to a sandbox by copying only the fields that sign it in. The same files also hold the
//! owner's hooks, MCP servers and other services' tokens.

use std::{
    fs,
    fs::File,
    io::{ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use countersign_model::{Code, Result, text};
use countersign_system::os;
use serde_json::{Map, Value};
use tempfile::NamedTempFile;

/// The read limit for a run's copy, far above the size of any token.
const MAX_COPY_BYTES: u64 = 1024 * 1024;

pub type Fields = Map<String, Value>;

/// The logins that a run's client may renew.
#[derive(Default)]
pub struct ClientLogin {
    renewable: Vec<Renewable>,
    copies: Vec<PathBuf>,
}

/// A login file whose renewed tokens are written back. A refresh token works only once, so a renewal left in
/// the copy would sign the owner out.
struct Renewable {
    original: PathBuf,
    copy: PathBuf,
    /// The fields as they were lent, or last written back.
    known: Fields,
}

impl ClientLogin {
    /// Copies the `fixed` and `renewed` fields of one of the owner's JSON files, if it has any. Only the
    /// `renewed` ones are ever written back.
    pub fn lend(&mut self, original: &Path, copy: &Path, fixed: &[&str], renewed: &[&str]) -> Result<()> {
        let mut fields = read_fields(original, &[fixed, renewed].concat())?;
        if fields.is_empty() {
            return Ok(());
        }
        write(copy, &fields)?;
        self.copies.push(copy.to_owned());
        fields.retain(|name, _| renewed.contains(&name.as_str()));
        if !fields.is_empty() {
            self.renewable.push(Renewable {
                original: original.canonicalize()?,
                copy: copy.to_owned(),
                known: fields,
            });
        }
        Ok(())
    }

    /// Returns the files that it has written.
    pub fn copies(&self) -> &[PathBuf] {
        &self.copies
    }

    /// Writes the tokens that the client has renewed since the last call back to the owner's files.
    pub fn save_renewed_tokens(&mut self) {
        for login in &mut self.renewable {
            if let Err(why) = login.write_back() {
                tracing::warn!(%why, "a client's renewed login was not saved");
            }
        }
    }
}

impl Renewable {
    fn write_back(&mut self) -> Result<()> {
        // The client may be halfway through writing it.
        let Some(renewed) = self.read_copy().filter(|now| *now != self.known) else { return Ok(()) };
        let before = std::mem::replace(&mut self.known, renewed.clone());
        let mut whole = read(&self.original)?;
        // Do not overwrite the login if the owner has signed in or out meanwhile.
        if before.iter().all(|(name, value)| whole.get(name) == Some(value)) {
            whole.extend(renewed);
            write(&self.original, &whole)?;
        }
        Ok(())
    }

    /// Reads the known fields from the copy. Returns `None` if one is missing or has changed its JSON type.
    fn read_copy(&self) -> Option<Fields> {
        let file = os::open_regular_file(&self.copy).ok()?;
        let mut fields: Fields =
            serde_json::from_reader(std::io::BufReader::new(file.take(MAX_COPY_BYTES))).ok()?;
        // OpenCode runs a command for a login of one type.
        let same_kind = |old: &Value, new: &Value| {
            std::mem::discriminant(old) == std::mem::discriminant(new) && old["type"] == new["type"]
        };
        let field =
            |(name, old): (&String, &Value)| fields.remove_entry(name).filter(|(_, new)| same_kind(old, new));
        self.known.iter().map(field).collect()
    }
}

/// Reads the named fields from one of the owner's JSON files. A missing file has none.
pub fn read_fields(file: &Path, names: &[&str]) -> Result<Fields> {
    let mut fields = read(file)?;
    fields.retain(|name, _| names.contains(&name.as_str()));
    Ok(fields)
}

/// Reads one of the owner's JSON files, which may have comments.
pub fn read(file: &Path) -> Result<Fields> {
    let json = match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Fields::new()),
        read => read?,
    };
    let json = json.trim_start_matches('\u{feff}');
    // The strict parser is much the quicker, and Claude Code's file can have megabytes.
    let parsed = match file.file_name().is_some_and(|name| name == ".claude.json") {
        true => serde_json::from_str(json).map_err(|error| error.line()),
        false => jsonc_parser::parse_to_serde_value(json, &Default::default())
            .map_err(|error| error.line_display()),
    };
    parsed.map_err(|line| {
        let name = text::quoted(&file.file_name().unwrap_or_default().to_string_lossy());
        Code::InvalidSettings
            .because(format!("The client's {name} is not a JSON object, at line {line}."))
            .hint("Mend that file, or sign in to the client again.")
    })
}

/// Replaces the file atomically, with permissions for its owner only.
pub fn write(file: &Path, fields: &Fields) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut new = NamedTempFile::new_in(folder)?;
    writeln!(new, "{:#}", Value::Object(fields.clone()))?;
    File::sync_all(new.as_file())?;
    new.persist(file).map_err(|failed| failed.error)?;
    Ok(())
}
