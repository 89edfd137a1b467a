//! A file that appears whole or not at all.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// A file to be. Making it early shows that its folder takes files, before the long work that fills it.
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    /// Leaves any file at `path` as it is, for now.
    pub fn new(path: &Path) -> Result<Self> {
        // Unlike a temporary file's, these permissions are those of any new file.
        let create = |name: &Path| std::fs::File::create_new(name);
        let file = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), create);
        Ok(Self {
            file: file.with_context(|| format!("cannot write {}", path.display()))?,
            path: path.into(),
        })
    }

    /// Puts the file in place.
    pub fn save(self, text: &str) -> Result<()> {
        let Self { mut file, path } = self;
        let saved = file.write_all(text.as_bytes()).and_then(|()| Ok(file.persist(&path)?));
        saved.map(drop).with_context(|| format!("cannot write {}", path.display()))
    }
}
