//! Patterns in files, and folders.

use crate::error::{Error, Result};
use crate::folders::{self, name_of};
use crate::format::{self, Document, Format, Parsed, atomic, gzip};
use crate::rule::{Finder, Rules};
use crate::script::layer::{USUAL_MAG, Viewport};
use crate::script::value::Args;
use crate::script::{Golly, Hint, is_script};
use crate::source::Request;
use std::io::Write;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// The folders that a script may put elsewhere.
const MOVABLE: [&str; 3] = ["rules", "files", "download"];

pub(super) fn with_separator(folder: &Path) -> String {
    format!("{}{MAIN_SEPARATOR}", folder.to_string_lossy().trim_end_matches(MAIN_SEPARATOR))
}

/// Whether Golly would show a file, and not read it as a pattern.
fn is_for_reading(path: &Path) -> bool {
    let name = name_of(path).to_lowercase();
    name.contains("readme") || [".htm", ".html", ".txt", ".doc"].iter().any(|ending| name.ends_with(ending))
}

impl Golly {
    /// A path counts from the script's folder.
    pub(super) fn path_of(&self, name: &str) -> PathBuf {
        self.under_way.last().map_or(name.into(), |(_, folder)| folder.join(name))
    }

    /// It also looks where the script may have written a rule.
    pub(super) fn finder(&self) -> Finder {
        let temporary = self.preferences.temporary.as_ref().map(|folder| folder.path());
        let own = self.preferences.folders.get("rules").map(PathBuf::as_path);
        temporary.into_iter().chain(own).fold(self.finder.clone(), |finder, folder| finder.with_folder(folder))
    }

    fn request(&self) -> Request {
        Request {
            rules: Rules { chosen: None, finder: self.finder() },
            budget: self.options.budget.clone(),
            ..Request::default()
        }
    }

    fn read(&self, path: &Path, args: Args) -> Result<Parsed> {
        if !path.is_file() && format::in_archive(path).is_none() {
            return Err(args.error("given file does not exist.").and(format!("\n({})", path.display())));
        }
        self.request().reading().file(path)
    }

    pub(super) fn new_pattern(&mut self, args: Args) -> Result<()> {
        let name = args.text(0)?;
        let universe = self.universe();
        let Document { rule, grid, noise, .. } = universe.world.outline();
        let blank = Document { noise: *noise, ..Document::new(rule.clone(), *grid) };
        universe.renew(blank, None);
        self.preferences.cursor = "Draw";
        self.set_view(Viewport { centre: Default::default(), mag: USUAL_MAG });
        if !name.is_empty() {
            self.layer().name = name;
        }
        Ok(())
    }

    pub(super) fn open(&mut self, args: Args) -> Result<()> {
        let path = self.path_of(&args.text(0)?);
        if is_script(&path) {
            self.opened_script = Some(path);
            return Ok(());
        } else if is_for_reading(&path) && path.is_file() {
            return self.hint(Hint::Status(format!("The script wants you to read {}", path.display())));
        }
        let opened = self.request().place(self.read(&path, args)?)?;
        opened.warnings.into_iter().try_for_each(|text| self.hint(Hint::Complaint(format!("warning: {text}"))))?;
        let world = opened.start.document;
        self.fit_to(world.cells.bounds().as_ref());
        self.layer().name = name_of(&path);
        self.universe().renew(world, Some(path));
        Ok(())
    }

    pub(super) fn load(&mut self, args: Args) -> Result<Vec<i64>> {
        let world = self.read(&self.path_of(&args.text(0)?), args)?.into_document();
        let corner = world.cells.bounds().map(|bounds| bounds.corner()).unwrap_or_default();
        self.list_from(&world.cells, &corner, world.rule.states() > 2)
    }

    /// Writes a file in a format, whatever its name.
    fn write(&mut self, world: &Document, path: &Path, format: Format, is_gzipped: bool) -> Result<()> {
        let budget = &self.options.budget;
        let unplaced = world.cells.bounds().filter(|_| format == Format::Rle && !self.preferences.saves_position());
        let fill = |out: &mut dyn Write| match &unplaced {
            Some(frame) => Ok(out.write_all(format::framed_text(world, frame)?.as_bytes())?),
            None => format.write(world, out, budget),
        };
        atomic::write(path, |file| if is_gzipped { gzip::write(file, fill) } else { fill(file) })
    }

    pub(super) fn save(&mut self, args: Args) -> Result<()> {
        let path = self.path_of(&args.text(0)?);
        let name = args.text(1)?.to_lowercase();
        let format = match name.strip_suffix(".gz").unwrap_or(&name) {
            "rle" => Format::Rle,
            "mc" => Format::Macrocell,
            _ => return Err(Error::input("Unknown pattern format.")),
        };
        let world = self.document()?;
        self.write(&world, &path, format, name.ends_with(".gz"))?;
        self.layer().name = name_of(&path);
        self.universe().path = Some(path);
        Ok(())
    }

    pub(super) fn store(&mut self, args: Args) -> Result<()> {
        let world = self.world_of_list(args)?.document()?;
        self.write(&world, &self.path_of(&args.text(1)?), Format::Rle, false)
    }

    pub(super) fn getpath(&mut self, _: Args) -> Result<String> {
        Ok(self.universe().path.as_ref().map(|path| path.to_string_lossy().into()).unwrap_or_default())
    }

    pub(super) fn getinfo(&mut self, _: Args) -> Result<String> {
        let info = &self.universe().world.outline().info;
        let fields = info.name.iter().map(|name| ("#N", name)).chain(info.author.iter().map(|author| ("#O", author)));
        let lines = fields.chain(info.comments().iter().map(|comment| ("#C", comment)));
        Ok(lines.map(|(marker, text)| format!("{marker} {text}\n")).collect())
    }

    fn folder(&mut self, name: &str, args: Args) -> Result<PathBuf> {
        if let Some(folder) = self.preferences.folders.get(name) {
            return Ok(folder.clone());
        }
        let data = || folders::data().ok_or_else(|| args.error("there is no folder for the user's files."));
        let gollys = folders::in_golly("").into_iter().find(|folder| folder.is_dir());
        let folder = match name {
            "app" | "files" | "patterns" | "scripts" => return gollys.map_or_else(data, Ok),
            "temp" => {
                let folder = self.preferences.temporary.take().map_or_else(tempfile::tempdir, Ok)?;
                return Ok(self.preferences.temporary.insert(folder).path().into());
            }
            "data" => data()?.join("script-data"),
            "rules" => data()?.join("rules"),
            "download" => data()?.join("downloads"),
            _ => return Err(args.error("unknown directory name.")),
        };
        std::fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    pub(super) fn getdir(&mut self, args: Args) -> Result<String> {
        Ok(with_separator(&std::path::absolute(self.folder(&args.text(0)?, args)?)?))
    }

    pub(super) fn setdir(&mut self, args: Args) -> Result<()> {
        let name = args.text(0)?;
        let folder = self.path_of(&args.text(1)?);
        if !MOVABLE.contains(&&*name) {
            return Err(args.error("only the rules, files and download directories can be changed."));
        } else if !folder.is_dir() {
            return Err(args.error("given directory does not exist."));
        }
        self.preferences.folders.insert(name, folder);
        Ok(())
    }

    /// Files, and then folders.
    pub(super) fn getfiles(&mut self, args: Args) -> Result<Vec<String>> {
        let entries = std::fs::read_dir(self.path_of(&args.text(0)?));
        let mut paths = Vec::new();
        for entry in entries.map_err(|_| args.error("given directory does not exist."))? {
            let path = entry?.path();
            paths.push((path.is_dir(), name_of(&path)));
        }
        paths.retain(|(_, name)| !name.starts_with('.'));
        paths.sort();
        Ok(paths
            .into_iter()
            .map(|(is_folder, name)| if is_folder { with_separator(name.as_ref()) } else { name })
            .collect())
    }
}
