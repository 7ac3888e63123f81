//! The built-in patterns and folders of files, to search, stamp or open. Only the rows in view are laid out.

use super::shelves::{Fold, Found, Row, Shelf};
use crate::app::action::Action;
use crate::app::common::Common;
use crate::app::dialog::Purpose;
use crate::app::icons;
use crate::app::thumbnails::{SIDE, Subject, Thumbnail};
use crate::app::widgets::{ButtonKind, icon_button};
use crate::count;
use crate::folders::{self, name_of};
use crate::script::is_script;
use crate::session::{OnHand, OnTabs, Source, shelf};
use egui::{Align, Label, Layout, RichText, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

const HEADING_HEIGHT: f32 = 28.0;
const ENTRY_HEIGHT: f32 = SIDE + 6.0;

#[derive(Default)]
pub struct Library {
    search: String,
    /// Where an installed Golly has its patterns and its scripts, with their titles, once that has been looked up.
    gollys: Option<Vec<(PathBuf, &'static str)>>,
    shelves: Vec<Shelf>,
    toggled: FxHashSet<Fold>,
    /// What the search finds, and where each row ends. `None` when it is out of date.
    found: Option<(Found, Vec<f32>)>,
    /// The file that was last asked for, which may have failed to open, and the world's own file at that time.
    browsed: Option<(PathBuf, Option<PathBuf>)>,
    /// A file to scroll to.
    sought: Option<PathBuf>,
}

/// A pattern's row: its three lines of text, and what a click on it does and on its button.
struct Card {
    /// A script has no picture.
    subject: Option<Subject>,
    lines: [String; 3],
    click: Action,
    button: (&'static str, Action),
}

impl Card {
    fn ui(self, ui: &mut Ui, is_current: bool, common: &mut Common) {
        let frame = ui.max_rect();
        let [title, about, more] = self.lines;
        let row = ui.interact(frame, ui.scope_id().with("row"), Sense::click());
        row.widget_info(|| WidgetInfo::selected(Role::Button, true, is_current, &title));
        if is_current || row.contains_pointer() {
            let visuals = ui.visuals();
            let fill = if is_current { visuals.selection.bg_fill } else { visuals.widgets.inactive.bg_fill };
            ui.painter().rect_filled(frame, 4.0, fill.gamma_multiply(0.55));
        }
        let picture = egui::Rect::from_min_size(frame.min + vec2(3.0, 3.0), vec2(SIDE, SIDE));
        let theme = common.theme();
        match self.subject {
            Some(subject) => Thumbnail::paint(common.thumbnails.get(subject, theme, ui.ctx()), ui, picture),
            None => icons::paint(ui.painter(), icons::RUN, picture, ui.visuals().weak_text_color()),
        }
        let text = frame.with_min_x(picture.right() + 8.0).shrink2(vec2(0.0, 3.0));
        let painter = ui.painter_at(text);
        let visuals = ui.visuals().clone();
        let lines = [
            (&title, 0.0, visuals.strong_text_color()),
            (&about, 21.0, visuals.text_color()),
            (&more, 36.0, visuals.weak_text_color()),
        ];
        for (line, top, ink) in lines {
            let (style, width) = if top == 0.0 {
                (egui::TextStyle::Body, text.width() - 54.0)
            } else {
                (egui::TextStyle::Small, text.width())
            };
            let galley = egui::WidgetText::from(line).into_galley(ui, Some(egui::TextWrapMode::Truncate), width, style);
            painter.galley(text.min + vec2(0.0, top), galley, ink);
        }
        let (verb, action) = self.button;
        let place = egui::Rect::from_min_size(text.right_top() - vec2(52.0, 0.0), vec2(50.0, 19.0));
        let button = ui.put(place, egui::Button::new(RichText::new(verb).small()).small());
        button.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} {title}")));
        if button.clicked() {
            common.act(action);
        } else if row.on_hover_text(format!("{title}\n{about}")).clicked() {
            common.act(self.click);
        }
    }
}

impl Library {
    /// Opens a folder's heading, as when it has just been added.
    pub fn reveal(&mut self, folder: PathBuf) {
        self.shelves.retain(|shelf| shelf.folder != folder);
        self.search = String::new();
        self.found = None;
        self.toggled.insert((Some(folder), None));
    }

    /// The file so many on from the world's own: among those that the search finds, or else in the same folder.
    pub fn browse(&mut self, step: isize, own: Option<&Path>) -> Result<PathBuf, &'static str> {
        let own = own.and_then(|path| std::path::absolute(path).ok());
        let failed = self.browsed.clone().filter(|(_, then)| *then == own).map(|(asked, _)| asked);
        let from = failed.or(own.clone());
        let listed = self.found.iter().flat_map(|(found, _)| &found.files);
        let mut files: Vec<PathBuf> = listed
            .map(|&(shelf, file)| self.shelves[shelf].files[file].path.clone())
            .filter(|path| !is_script(path))
            .collect();
        if let Some(from) =
            from.as_ref().filter(|from| !files.contains(from) && (files.is_empty() || self.search.is_empty()))
        {
            files = shelf::beside(from);
        }
        let index = match files.iter().position(|file| Some(file) == from.as_ref()) {
            _ if files.is_empty() => return Err("open a file or the library first"),
            Some(index) => index.checked_add_signed(step).ok_or("this is the first file")?,
            None => 0,
        };
        let next = files.get(index).ok_or("this is the last file")?.clone();
        self.browsed = Some((next.clone(), own));
        self.sought = Some(next.clone());
        Ok(next)
    }

    /// Makes the shelves those of the settings, and takes in what has been read of them.
    fn review(&mut self, context: &egui::Context, common: &Common) {
        let gollys = self.gollys.get_or_insert_with(|| {
            let find =
                |(name, title)| Some((folders::in_golly(name).into_iter().find(|folder| folder.is_dir())?, title));
            [("Patterns", "Golly's patterns"), ("Scripts", "Golly's scripts")].into_iter().filter_map(find).collect()
        });
        let own = common
            .settings
            .folders
            .iter()
            .filter(|folder| gollys.iter().all(|(gollys, _)| gollys != *folder))
            .map(|folder| (folder, name_of(folder)));
        let wanted: Vec<(&PathBuf, String)> =
            own.chain(gollys.iter().map(|(folder, title)| (folder, title.to_string()))).collect();
        if !wanted.iter().map(|(folder, _)| *folder).eq(self.shelves.iter().map(|shelf| &shelf.folder)) {
            let mut old = std::mem::take(&mut self.shelves);
            for (folder, title) in wanted {
                let known = old.extract_if(.., |shelf| shelf.folder == *folder).next();
                self.shelves.push(known.unwrap_or_else(|| Shelf::new(folder.clone(), title)));
            }
            self.found = None;
        }
        for shelf in &mut self.shelves {
            if shelf.collect() {
                self.found = None;
            }
        }
        if self.is_reading() {
            context.request_repaint_after(Duration::from_millis(100));
        }
    }

    /// Whether more rows may still come.
    pub fn is_reading(&self) -> bool {
        self.shelves.iter().any(|shelf| shelf.scan.is_some())
    }

    fn heading(&mut self, ui: &mut Ui, fold: &Fold, title: &str, count: usize, is_open: bool, common: &mut Common) {
        let frame = ui.max_rect();
        let is_shelf = fold.1.is_none();
        let row = ui.interact(frame, ui.scope_id().with("row"), Sense::click());
        row.widget_info(|| WidgetInfo::selected(Role::Button, true, is_open, format!("{title}, {count} patterns")));
        if is_shelf {
            ui.painter().rect_filled(frame.shrink2(vec2(0.0, 1.5)), 4.0, ui.style().interact(&row).weak_bg_fill);
        }
        let (arrow, _) = ui.allocate_exact_size(vec2(20.0, HEADING_HEIGHT), Sense::empty());
        icons::paint(
            ui.painter(),
            if is_open { icons::DOWN } else { icons::RIGHT },
            arrow,
            ui.visuals().weak_text_color(),
        );
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add_space(6.0);
            let folders = &mut common.settings.folders;
            if let Some(own) = folders.iter().position(|folder| is_shelf && Some(folder) == fold.0.as_ref())
                && icon_button(
                    ui,
                    icons::CLOSE,
                    ButtonKind::Switch(false),
                    &format!("Remove {title}"),
                    "Its files stay",
                )
                .clicked()
            {
                folders.remove(own);
            }
            ui.weak(count::grouped(count));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(title).strong()).truncate())
            });
        });
        if row.clicked() && !self.toggled.remove(fold) {
            self.toggled.insert(fold.clone());
        }
    }

    fn row(&mut self, ui: &mut Ui, row: &Row, common: &mut Common) {
        match *row {
            Row::Heading { ref fold, ref title, count, is_open } => {
                self.heading(ui, fold, title, count, is_open, common)
            }
            Row::BuiltIn(entry) => {
                let source = Source::BuiltIn(entry.title);
                let lines = [entry.title, entry.about, entry.discoverer].map(String::from);
                let button = ("Open", Action::send(OnTabs::Open(source.clone())));
                let click = Action::send(OnHand::PickUp(source.clone()));
                Card { subject: Some(Subject::Pattern(source)), lines, click, button }.ui(ui, false, common);
            }
            Row::File(shelf, file) if is_script(&self.shelves[shelf].files[file].path) => {
                let file = &self.shelves[shelf].files[file];
                let lines = [name_of(&file.path), file.about.clone(), "a script".into()];
                let click = Action::RunScript(file.path.clone());
                Card { subject: None, lines, button: ("Run", click.clone()), click }.ui(ui, false, common);
            }
            Row::File(shelf, file) => {
                let file = &self.shelves[shelf].files[file];
                let source = Source::File(file.path.clone());
                let lines = [name_of(&file.path), file.about.clone(), file.group.clone()];
                let button = ("Stamp", Action::send(OnHand::PickUp(source.clone())));
                let click = Action::send(OnTabs::Open(source.clone()));
                let is_current = common.status().path.as_ref() == Some(&file.path);
                Card { subject: Some(Subject::Pattern(source)), lines, click, button }.ui(ui, is_current, common);
            }
        }
    }

    fn find(&self) -> (Found, Vec<f32>) {
        let found = Found::of(&self.shelves, &self.search, &self.toggled);
        let heights =
            found.rows.iter().map(|row| if matches!(row, Row::Heading { .. }) { HEADING_HEIGHT } else { ENTRY_HEIGHT });
        let ends = heights.scan(0.0, |end, height| Some(std::mem::replace(end, *end + height) + height)).collect();
        (found, ends)
    }

    pub fn ui(&mut self, ui: &mut Ui, common: &mut Common) {
        self.review(ui.ctx(), common);
        ui.add_space(8.0);
        let mut is_new_search = false;
        ui.horizontal(|ui| {
            let add_folder = Action::Choose(Purpose::AddFolder);
            let field = egui::TextEdit::singleline(&mut self.search).hint_text("Search names and comments");
            let field = ui.add(
                field
                    .desired_width(ui.available_width() - if add_folder.is_offered() { 104.0 } else { 8.0 })
                    .char_limit(200),
            );
            field.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, "Search"));
            is_new_search = field.changed();
            if add_folder.is_offered() {
                common.button(ui, "Add folder…", "List a folder's patterns here", add_folder);
            }
        });
        let mut area = egui::ScrollArea::vertical().auto_shrink(false);
        if is_new_search {
            self.found = None;
            self.toggled = FxHashSet::default();
            area = area.vertical_scroll_offset(0.0);
        }
        let (found, ends) = self.found.take().unwrap_or_else(|| self.find());
        let toggled = self.toggled.len();
        if found.rows.is_empty() {
            ui.weak("Nothing matches.");
        }
        area.show_viewport(ui, |ui, visible| {
            ui.set_height(ends.last().copied().unwrap_or(0.0));
            let corner = ui.max_rect().min;
            let width = ui.available_width() - 8.0;
            let place = |index: usize| {
                let top = index.checked_sub(1).map_or(0.0, |above| ends[above]);
                egui::Rect::from_min_max(corner + vec2(0.0, top), corner + vec2(width, ends[index]))
            };
            let sought = self.sought.take().and_then(|path| {
                found.rows.iter().position(
                    |row| matches!(*row, Row::File(shelf, file) if self.shelves[shelf].files[file].path == path),
                )
            });
            sought.into_iter().for_each(|index| ui.scroll_to_rect(place(index), None));
            let [first, last] = [visible.top(), visible.bottom()].map(|y| ends.partition_point(|&end| end < y));
            for index in first..ends.len().min(last + 1) {
                let builder =
                    UiBuilder::new().id_salt(index).max_rect(place(index)).layout(Layout::left_to_right(Align::Center));
                self.row(&mut ui.new_child(builder), &found.rows[index], common);
            }
        });
        self.found = Some(if self.toggled.len() == toggled { (found, ends) } else { self.find() });
    }
}
