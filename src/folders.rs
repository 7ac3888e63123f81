//! Where vastlife keeps its own files. `VASTLIFE_HOME` puts them all in one folder.

use std::path::{Path, PathBuf};

type Pick = fn(&directories::ProjectDirs) -> &Path;

fn place(pick: Pick) -> Option<PathBuf> {
    let own = std::env::var_os("VASTLIFE_HOME").map(PathBuf::from);
    own.or_else(|| Some(pick(&directories::ProjectDirs::from("", "", "vastlife")?).to_path_buf()))
}

fn folder(pick: Pick) -> Option<PathBuf> {
    place(pick).filter(|folder| std::fs::create_dir_all(folder).is_ok())
}

/// For what can be made again, such as tuning results.
pub fn cache() -> Option<PathBuf> {
    folder(directories::ProjectDirs::cache_dir)
}

/// For settings and unsaved work.
pub fn data() -> Option<PathBuf> {
    folder(directories::ProjectDirs::data_local_dir)
}

/// Where the user keeps rule files, for vastlife and then for Golly.
pub fn own_rules() -> Vec<PathBuf> {
    let gollys = directories::BaseDirs::new().map(|base| match cfg!(any(windows, target_os = "macos")) {
        true => vec![base.data_dir().join("Golly/Rules")],
        false => vec![base.home_dir().join(".golly/Rules"), base.data_dir().join("golly/Rules")],
    });
    let own = place(directories::ProjectDirs::data_local_dir).map(|folder| folder.join("rules"));
    own.into_iter().chain(gollys.into_iter().flatten()).collect()
}

/// Where an installed Golly may have one of its folders, such as `Rules`. `GOLLYDIR` names the folder that it is in.
pub fn in_golly(folder: &str) -> Vec<PathBuf> {
    let usual: &[&str] = if cfg!(windows) {
        &["C:/Program Files/Golly"]
    } else if cfg!(target_os = "macos") {
        &["/Applications/Golly"]
    } else {
        &["/usr/local/share/golly", "/usr/share/golly"]
    };
    let named = std::env::var_os("GOLLYDIR").map(|folder| vec![PathBuf::from(folder)]);
    named.unwrap_or_else(|| usual.iter().map(PathBuf::from).collect()).iter().map(|golly| golly.join(folder)).collect()
}

/// The folder that a file is in, which for a bare name is the present one.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A path's last part, to show. A path with none is shown whole.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
