//! The one table of the types of file that hold cells. A file is read by its content. Its extension says only how it is
//! written, where it is listed, and what it is assumed to hold.

use super::Format::{self, Life106, Macrocell, Matrix, Npy, Pbm, Plaintext, Rle};
use super::lines::Lines;
use super::{Parsed, life, macrocell, mcell, rle};
use crate::error::Result;
use std::path::Path;

/// Reads a text format, from the line that announces it.
pub(super) type Reader = fn(&mut Lines, &mut Parsed) -> Result<()>;

pub struct FileType {
    pub extension: &'static str,
    /// `None` if it is only read.
    pub written_as: Option<Format>,
    pub is_array: bool,
    /// Whether files of other things have this extension too.
    pub is_common: bool,
    /// How the lines that announce it start, without their blanks, each with its reader.
    pub(super) headers: &'static [(&'static str, Reader)],
}

const fn pattern(extension: &'static str, written_as: Option<Format>) -> FileType {
    FileType { extension, written_as, is_array: false, is_common: false, headers: &[] }
}

const fn array(extension: &'static str, written_as: Option<Format>) -> FileType {
    FileType { is_array: true, ..pattern(extension, written_as) }
}

const fn common(file_type: FileType) -> FileType {
    FileType { is_common: true, ..file_type }
}

const fn announced(file_type: FileType, headers: &'static [(&'static str, Reader)]) -> FileType {
    FileType { headers, ..file_type }
}

/// The first is what a file is saved as if its name has no extension.
pub const FILE_TYPES: &[FileType] = &[
    announced(pattern("rle", Some(Rle)), &[("x=", rle::read)]),
    announced(pattern("mc", Some(Macrocell)), &[("[M2]", macrocell::read)]),
    pattern("cells", Some(Plaintext)),
    common(pattern("txt", Some(Plaintext))),
    announced(pattern("lif", Some(Life106)), &[("#Life1.05", life::read_blocks), ("#Life1.06", life::read_points)]),
    pattern("life", Some(Life106)),
    pattern("l", None),
    announced(pattern("mcl", None), &[("#MCell", mcell::read)]),
    pattern("zip", None),
    array("npy", Some(Npy)),
    array("npz", None),
    array("pbm", Some(Pbm)),
    common(array("csv", Some(Matrix(b',')))),
    common(array("tsv", Some(Matrix(b'\t')))),
    common(array("dat", Some(Matrix(b' ')))),
    common(array("json", None)),
    common(array("png", None)),
];

/// What a file's name ends in before any `.gz`, in lower case, and whether it has that.
pub fn extension(path: &Path) -> (String, bool) {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let plain = name.strip_suffix(".gz").unwrap_or(&name);
    (plain.rsplit_once('.').map_or("", |(_, extension)| extension).into(), plain != name)
}

/// The extensions of the types that `wanted` accepts.
pub fn extensions(wanted: impl Fn(&FileType) -> bool) -> Vec<&'static str> {
    FILE_TYPES.iter().filter(|file_type| wanted(file_type)).map(|file_type| file_type.extension).collect()
}

/// The extensions that can be written, as a list for a message.
pub fn written_extensions() -> String {
    format!(".{}", extensions(|file_type| file_type.written_as.is_some()).join(", ."))
}

impl FileType {
    pub fn of(path: &Path) -> Option<&'static FileType> {
        let (extension, _) = extension(path);
        FILE_TYPES.iter().find(|file_type| file_type.extension == extension)
    }
}

/// Whether a file's name alone says that it holds cells.
pub fn is_named_as_cells(path: &Path) -> bool {
    FileType::of(path).is_some_and(|file_type| !file_type.is_common)
}
