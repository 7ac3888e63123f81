//! Finds the file that a rule's name stands for.

use super::file::{EXTENSIONS, RuleText, Sections};
use super::{TableRule, built_in};
use crate::error::{Error, Remedy, Result, quoted};
use crate::folders;
use crate::platform;
use crate::rule::RuleName;
use std::path::{Path, PathBuf};

/// The places to look in before the usual ones.
#[derive(Clone, Debug, Default)]
pub struct Finder {
    /// Files that came inside the pattern or its archive, by name.
    held: Vec<(String, RuleText)>,
    folders: Vec<PathBuf>,
}

enum Place<'a> {
    Held(&'a [(String, RuleText)]),
    Folder(PathBuf),
    BuiltIn,
}

/// A rule's file name. It never leads out of a folder.
fn file_name(name: &str, extension: &str) -> String {
    format!("{}.{extension}", name.replace(['/', '\\'], "_"))
}

fn read_file(path: &Path) -> Result<RuleText> {
    let origin = path.display().to_string();
    let file = platform::open(path).map_err(|error| Error::input(format!("cannot be read: {error}")).at(&origin))?;
    RuleText::read(&origin, file)
}

impl Place<'_> {
    fn text(&self, name: &str, extension: &str) -> Result<Option<RuleText>> {
        let file = file_name(name, extension);
        match self {
            Place::Held(held) => Ok(held.iter().find(|(own, _)| *own == file).map(|(_, text)| text.clone())),
            Place::Folder(folder) => {
                Some(folder.join(file)).filter(|path| platform::is_file(path)).map(|path| read_file(&path)).transpose()
            }
            Place::BuiltIn => Ok(built_in::text(name).filter(|_| extension == "rule")),
        }
    }
}

/// The places that are the same for every user.
fn standard_places<'a>() -> impl Iterator<Item = Place<'a>> {
    [Place::BuiltIn].into_iter().chain(folders::in_golly("Rules").into_iter().map(Place::Folder))
}

/// Adds the file of colours, names and icons that a family such as `Worm-…` shares.
fn add_shared(texts: &mut Vec<RuleText>, name: &str, places: &[Place]) -> Result<()> {
    let Some((family, _)) = name.rsplit_once('-') else { return Ok(()) };
    let mut shared = places.iter().filter_map(|place| place.text(&format!("{family}-shared"), "rule").transpose());
    texts.extend(shared.next().transpose()?);
    Ok(())
}

/// A rule's name and its files: those that only restyle it, the one that defines it, and its family's.
fn gather(name: &str, places: &[Place]) -> Result<Option<(String, Vec<RuleText>)>> {
    let mut texts = Vec::new();
    for (place, extension) in places.iter().flat_map(|place| EXTENSIONS.map(|extension| (place, extension))) {
        let Some(text) = place.text(name, extension)? else { continue };
        let is_built_in = matches!(place, Place::BuiltIn);
        let defines = text.defines_rule();
        let name = text.name().filter(|_| is_built_in).unwrap_or(name).to_owned();
        texts.push(text);
        if is_built_in || defines {
            return add_shared(&mut texts, &name, places).map(|()| Some((name, texts)));
        }
    }
    Ok(None)
}

impl Finder {
    pub fn in_folders(folders: &[PathBuf]) -> Finder {
        Finder { held: Vec::new(), folders: folders.to_vec() }
    }

    /// This finder, for a pattern file.
    pub fn beside(&self, pattern: &Path) -> Finder {
        self.with_folder(folders::folder_of(pattern))
    }

    /// This finder, which looks in a folder before its others.
    pub fn with_folder(&self, folder: &Path) -> Finder {
        Finder { folders: [&[folder.into()], &self.folders[..]].concat(), ..self.clone() }
    }

    /// Takes a file from a pattern's archive.
    pub fn hold(&mut self, file: &str, text: RuleText) {
        self.held.push((file.into(), text));
    }

    /// Takes a rule that is embedded in a pattern, and so comes before any other.
    pub fn hold_embedded(&mut self, text: RuleText) {
        self.held.insert(0, (file_name(text.name().unwrap_or_default(), "rule"), text));
    }

    fn places(&self) -> impl Iterator<Item = Place<'_>> {
        let folders = self.folders.iter().cloned().chain(folders::own_rules());
        [Place::Held(&self.held)].into_iter().chain(folders.map(Place::Folder))
    }

    /// The table of this name, if there is one. With `own_only`, it must be the pattern's or the user's.
    pub fn table(&self, name: &str, own_only: bool) -> Result<Option<TableRule>> {
        let places: Vec<Place> = self.places().chain(standard_places().filter(|_| !own_only)).collect();
        gather(name, &places)?.map(|(name, texts)| TableRule::new(&name, &texts)).transpose()
    }

    /// The table in a file that the user has named.
    pub fn at_path(&self, path: &Path) -> Result<TableRule> {
        let mut texts = vec![read_file(path)?];
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        // Saved patterns will give this name, so it must be one word, and must not spell another rule.
        let plain = |c: char| c.is_alphanumeric() || "-_+.".contains(c);
        let mut name = texts[0].name().unwrap_or(&stem).replace(|c: char| !plain(c), "_");
        if RuleName::parse(&name).is_ok_and(|name| name.is_spelled()) {
            name += "-table";
        }
        let beside = self.beside(path);
        add_shared(&mut texts, &name, &beside.places().chain(standard_places()).collect::<Vec<_>>())?;
        TableRule::new(&name, &texts)
    }

    /// The rule file that a name finds with only vastlife and Golly installed.
    pub fn standard_file(name: &str) -> Option<String> {
        let (name, texts) = gather(name, &standard_places().collect::<Vec<_>>()).ok()??;
        Some(Sections::of(&texts).file(&name))
    }

    pub fn is_built_in(name: &str) -> bool {
        built_in::text(name).is_some()
    }

    /// The error for a name that was not found. It starts with `opening`.
    pub fn missing(&self, name: &str, opening: &str) -> Error {
        let folders = self.places().chain(standard_places()).filter_map(|place| match place {
            Place::Folder(folder) => Some(folder.display().to_string()),
            _ => None,
        });
        let file = quoted(&file_name(name, "rule"));
        if platform::IS_BROWSER {
            return Error::input(format!(
                "{opening}no file {file} is in the pattern, or has been opened; open it first"
            ));
        }
        let folders = folders.collect::<Vec<_>>().join(", ");
        let why = format!("{opening}no file {file} with a table or a tree is in the pattern, or in {folders}");
        Error::input(why).or([Remedy::RulesFolder])
    }
}
