use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

/// Writes a file, creating its parent folders.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Writes an executable shell script, such as a hook.
pub fn write_script(path: &Path, commands: &str) {
    write_file(path, format!("#!/bin/sh\n{commands}\n"));
    fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}

/// Lists every regular file under `folder`, at any depth.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .flat_map(|entry| match entry.file_type().unwrap() {
            kind if kind.is_dir() => files_under(&entry.path()),
            kind if kind.is_file() => vec![entry.path()],
            _ => Vec::new(),
        })
        .collect()
}

/// Lists the files under `folder` that contain `text`.
pub fn files_containing(folder: &Path, text: &str) -> Vec<PathBuf> {
    let holds = |path: &PathBuf| String::from_utf8_lossy(&fs::read(path).unwrap()).contains(text);
    files_under(folder).into_iter().filter(holds).collect()
}
