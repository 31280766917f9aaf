//! A client's login, lent to a run as a copy of just the fields that sign it in. The same files hold the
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

/// Far more than any token takes.
const MAX_COPY_BYTES: u64 = 1024 * 1024;

pub type Fields = Map<String, Value>;

/// The logins that a run's client may renew.
#[derive(Default)]
pub struct Login {
    renewable: Vec<Renewable>,
}

/// A refresh token works once, so a renewal that stayed in the copy would sign the owner out.
struct Renewable {
    owners: PathBuf,
    copy: PathBuf,
    /// The fields as they were lent, or last written back.
    known: Fields,
}

impl Login {
    /// Copies the `fixed` and `renewed` fields of one of the owner's JSON files, if it has any. Only the
    /// `renewed` ones are ever written back.
    pub fn lend(&mut self, owners: &Path, copy: &Path, fixed: &[&str], renewed: &[&str]) -> Result<()> {
        let mut fields = read_fields(owners, &[fixed, renewed].concat())?;
        if fields.is_empty() {
            return Ok(());
        }
        write(copy, &fields)?;
        fields.retain(|name, _| renewed.contains(&name.as_str()));
        if !fields.is_empty() {
            self.renewable.push(Renewable {
                owners: owners.canonicalize()?,
                copy: copy.to_owned(),
                known: fields,
            });
        }
        Ok(())
    }

    /// Gives the owner the tokens that the client has renewed since the last call.
    pub fn keep_renewed(&mut self) {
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
        let mut whole = read(&self.owners)?;
        // An owner who has signed in or out meanwhile keeps that.
        if before.iter().all(|(name, value)| whole.get(name) == Some(value)) {
            whole.extend(renewed);
            write(&self.owners, &whole)?;
        }
        Ok(())
    }

    /// The copy's values for the known fields, if it has them all, each of the kind that it was.
    fn read_copy(&self) -> Option<Fields> {
        let file = os::open_regular_file(&self.copy).ok()?;
        let mut now: Fields =
            serde_json::from_reader(std::io::BufReader::new(file.take(MAX_COPY_BYTES))).ok()?;
        let same_kind = |was: &Value, is: &Value| std::mem::discriminant(was) == std::mem::discriminant(is);
        let field =
            |(name, was): (&String, &Value)| now.remove_entry(name).filter(|(_, is)| same_kind(was, is));
        self.known.iter().map(field).collect()
    }
}

/// These fields of one of the owner's JSON files. A missing file has none.
pub fn read_fields(file: &Path, names: &[&str]) -> Result<Fields> {
    let mut fields = read(file)?;
    fields.retain(|name, _| names.contains(&name.as_str()));
    Ok(fields)
}

fn read(file: &Path) -> Result<Fields> {
    let json = match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Fields::new()),
        read => read?,
    };
    serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| {
        let name = text::quoted(&file.file_name().unwrap_or_default().to_string_lossy());
        Code::InvalidSettings
            .because(format!("The client's {name} is not a JSON object, at line {}.", error.line()))
            .hint("Mend that file, or sign in to the client again.")
    })
}

/// Replaces the file whole, readable by its owner alone.
pub fn write(file: &Path, fields: &Fields) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut new = NamedTempFile::new_in(folder)?;
    writeln!(new, "{:#}", Value::Object(fields.clone()))?;
    File::sync_all(new.as_file())?;
    new.persist(file).map_err(|failed| failed.error)?;
    Ok(())
}
