//! Where vastlife keeps its own files. `VASTLIFE_HOME` puts them all in one folder.

use std::path::PathBuf;

fn folder(pick: fn(&directories::ProjectDirs) -> &std::path::Path) -> Option<PathBuf> {
    let own = std::env::var_os("VASTLIFE_HOME").map(PathBuf::from);
    let folder = own.or_else(|| Some(pick(&directories::ProjectDirs::from("", "", "vastlife")?).to_path_buf()))?;
    std::fs::create_dir_all(&folder).ok().map(|()| folder)
}

/// For what can be made again, such as tuning results.
pub fn cache() -> Option<PathBuf> {
    folder(directories::ProjectDirs::cache_dir)
}

/// For settings and unsaved work.
pub fn data() -> Option<PathBuf> {
    folder(directories::ProjectDirs::data_local_dir)
}
